"""The report's sections, as MultiQC custom content. MultiQC puts text into the page as it is, so we escape it."""

from collections.abc import Iterator
from html import escape
from typing import Any

import pandas as pd

from asmaudit.report.columns import HEADERS
from asmaudit.report.results import WORST_CONTIGS, RunResults

Section = dict[str, Any]

LABEL_SEPARATOR = " » "
NO_TIER = "no figure"
TIER_COLOURS = {
    "near-complete": "#009e73",
    "medium": "#56b4e9",
    "low": "#e69f00",
    "contaminated": "#d55e00",
    NO_TIER: "#999999",
}
CONTIG_GROUPS = {
    "flagged": {"name": "Flagged", "color": "#d55e00"},
    "passed": {"name": "Not flagged", "color": "#009e73"},
    "not_judged": {"name": "Not judged", "color": "#999999"},
}


def page_text(text: str) -> str:
    """MultiQC would take a name with a slash for a path, and keep only its end."""
    return escape(text).replace("/", "&#47;")


def _cells(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return {
        page_text(str(label)): {
            str(column): escape(value) if isinstance(value, str) else value
            for column, value in row.items()
            if pd.notna(value)
        }
        for label, row in table.to_dict("index").items()
    }


def _labelled(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    labels = [LABEL_SEPARATOR.join(name for name in row if name) for row in table[list(names)].itertuples(index=False)]
    return table.set_axis(labels)


def _section(key: str, title: str, description: str, plot_type: str, data: Any, **pconfig: Any) -> Section:
    return {
        "id": f"asmaudit_{key}",
        "parent_id": "asmaudit",
        "parent_name": "asmaudit",
        "parent_description": "Reference-free checks of assemblies and bins. The figures are estimates from models.",
        "section_name": title,
        "description": description,
        "plot_type": plot_type,
        "pconfig": {"id": f"asmaudit_{key}_plot", "title": title, **pconfig},
        "data": data,
    }


def _table(key: str, title: str, description: str, row_name: str, table: pd.DataFrame, columns: str) -> Section:
    section = _section(
        key, title, description, "table", _cells(table[columns.split()]), col1_header=row_name, sort_rows=False
    )
    return section | {"headers": {column: HEADERS[column] for column in columns.split()}}


def _general_statistics(results: RunResults) -> Section:
    tiers = results.bins.reindex(columns=["sample", "tier"]).groupby("sample")["tier"]
    parts = [
        results.assemblies.set_index("sample").reindex(columns=["score", "accuracy", "misassemblies", "qv", "n50"]),
        results.contig_counts.query("flagged + passed > 0").set_index("sample")[["flagged"]]
        if len(results.contig_counts)
        else None,
        tiers.agg(bins="size", near_complete=lambda tier: (tier == "near-complete").sum()),
    ]
    table = pd.concat(parts, axis=1).dropna(axis=1, how="all")
    return {
        "id": "asmaudit_summary",
        "plot_type": "generalstats",
        "headers": [{column: HEADERS[column] | {"namespace": "asmaudit"}} for column in table.columns],
        "data": _cells(table),
    }


def _assembly_sections(results: RunResults) -> Iterator[Section]:
    if len(results.ranking):
        about = "Assemblies of the same reads, best first."
        table = _labelled(results.ranking, "sample")
        yield _table(
            "ranking",
            "Ranking",
            about,
            "Sample",
            table,
            "compare rank score accuracy misassemblies misassembled_contigs n50",
        )
    about = (
        "The score counts stretches of 1, 10 and 100 kb of the true genome that lie correctly within one contig, so "
        "it falls with fragmentation as well as with errors. Accuracy falls with errors alone."
    )
    columns = (
        "score accuracy misassemblies qv error_free_bases scored_bases unplaced_reads contigs length n50 depth status"
    )
    yield _table("assemblies", "Assemblies", about, "Sample", _labelled(results.assemblies, "sample"), columns)


def _contig_sections(results: RunResults) -> Iterator[Section]:
    about = "A contig is flagged from a probability of 0.5 (ResMiCo: 0.8). contigs.tsv says why one was not judged."
    counts = _cells(results.contig_counts.set_index("sample")[list(CONTIG_GROUPS)])
    yield _section("contigs", "Contigs", about, "bargraph", counts, ylab="Contigs") | {"categories": CONTIG_GROUPS}
    if len(results.worst_contigs):
        about = f"Up to {WORST_CONTIGS} flagged contigs, surest first. All are in contigs.tsv and breakpoints.bed."
        table = _labelled(results.worst_contigs, "sample", "contig")
        yield _table("worst", "Flagged contigs", about, "Contig", table, "probability length depth start kind")


def _bin_sections(bins: pd.DataFrame) -> Iterator[Section]:
    bins = _labelled(bins.assign(binner=bins["binner"].replace("NA", "")), "sample", "binner", "bin")
    judged = bins[bins["completeness"].notna()]
    ranges = {
        f"{name}_range": judged[f"{name}_low"].combine(judged[f"{name}_high"], "{:.1f} to {:.1f}".format)
        for name in ("completeness", "contamination")
    }
    about = "Near-complete is MIMAG's high quality less its RNA gene criteria, which are not checked."
    columns = "completeness completeness_range contamination contamination_range tier length contigs n50 status"
    yield _table("bins", "Bins", about, "Bin", bins.assign(**ranges), columns)

    sets = _labelled(bins, "sample", "binner")
    counts = _cells(pd.crosstab(sets.index, sets["tier"].astype(object).fillna(NO_TIER).to_numpy()))
    section = _section("tiers", "Bin tiers", "By sample and binner.", "bargraph", counts, ylab="Bins", tt_decimals=0)
    yield section | {"categories": {tier: {"name": tier, "color": colour} for tier, colour in TIER_COLOURS.items()}}
    if len(judged):
        points = judged.assign(
            x=judged["completeness"], y=judged["contamination"], color=judged["tier"].map(TIER_COLOURS)
        )
        axes = {"xlab": "Completeness %", "ylab": "Contamination %", "xmin": 0, "xmax": 102, "ymin": -1}
        about = "One point for each bin, coloured by tier."
        yield _section("quality", "Bin quality", about, "scatter", _cells(points[["x", "y", "color"]]), **axes)


def build_sections(results: RunResults) -> list[Section]:
    """In the order of the page."""
    sections = [_general_statistics(results)]
    if len(results.assemblies):
        sections += _assembly_sections(results)
    if len(results.bins):
        sections += _bin_sections(results.bins)
    if len(results.contig_counts):
        sections += _contig_sections(results)
    return sections
