"""The report's sections on samples, assemblies and contigs, and the order of them all."""

from collections.abc import Iterator, Sequence
from functools import partial
from html import escape

import pandas as pd

from asmaudit.report.bin_sections import bin_sections
from asmaudit.report.columns import HEADERS
from asmaudit.report.layout import LABEL_SEPARATOR, Section, cells, labelled, section, table_section
from asmaudit.report.pictures import draw_breakpoint
from asmaudit.report.results import WORST_CONTIGS, RunResults, SampleFiles, read_trace

PICTURES = 12
CONTIG_GROUPS = {
    "flagged": {"name": "Flagged", "color": "#d55e00"},
    "passed": {"name": "Not flagged", "color": "#009e73"},
    "not_judged": {"name": "Not judged", "color": "#999999"},
}


def _general_statistics(results: RunResults) -> Section:
    tiers = results.bins.reindex(columns=["sample", "tier"]).groupby("sample")["tier"]
    counted = {tier.replace("-", "_"): partial(_count, tier) for tier in ("high", "near-complete", "medium")}
    parts = [
        results.assemblies.set_index("sample").reindex(columns=["score", "accuracy", "misassemblies", "qv", "n50"]),
        results.contig_counts.query("flagged + passed > 0").set_index("sample")[["flagged"]]
        if len(results.contig_counts)
        else None,
        tiers.size().rename("bins"),
        *(tiers.agg(count).rename(column) for column, count in counted.items()),
    ]
    table = pd.concat(parts, axis=1).dropna(axis=1, how="all")
    return {
        "id": "asmaudit_summary",
        "plot_type": "generalstats",
        "headers": [{column: HEADERS[column] | {"namespace": "asmaudit"}} for column in table.columns],
        "data": cells(table),
    }


def _count(tier: str, tiers: pd.Series) -> int:
    return int((tiers == tier).sum())


def _verdicts(verdicts: pd.DataFrame) -> Section:
    """Plain HTML, since MultiQC's tables do not wrap their text. Failed samples come first."""
    ordered = verdicts.sort_values("lacks", ascending=False, kind="stable")[["sample", "verdict"]]
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(words)}</td></tr>" for name, words in ordered.to_numpy())
    page = f'<div style="max-height:500px;overflow:auto"><table class="table table-sm">{rows}</table></div>'
    return section("verdicts", "Verdicts", "Each sample in a few words.", "html", page)


def _assembly_sections(results: RunResults) -> Iterator[Section]:
    if len(results.ranking):
        about = "Assemblies of the same reads, best first."
        columns = "compare rank score behind_by accuracy misassemblies misassembled_contigs qv n50 missing_bases"
        yield table_section("ranking", "Ranking", about, "Sample", labelled(results.ranking, "sample"), columns)
    about = (
        "The score counts stretches of 1, 10 and 100 kb of the true genome that lie correctly within one contig, so "
        "it falls with fragmentation as well as with errors. Accuracy falls with errors alone."
    )
    if "evaldna_raw" in results.assemblies:
        about = "EvalDNA's score, which is given only where the assembly's metrics lie within its training range."
    columns = (
        "score evaldna_raw accuracy misassemblies qv error_free_bases scored_bases unplaced_reads collapsed_bases "
        "contigs length n50 broken_n50 depth status"
    )
    yield table_section("assemblies", "Assemblies", about, "Sample", labelled(results.assemblies, "sample"), columns)


def _band_sections(bands: pd.DataFrame) -> Iterator[Section]:
    for measure, rows in bands.groupby("measure", sort=False):
        sums = rows.groupby("band", sort=False)[["judged", "expected"]].sum().query("judged > 0")
        names = [f"{band} ({count:,} contigs)" for band, count in sums["judged"].items()]
        shares = pd.DataFrame({"misassembled": (100 * sums["expected"] / sums["judged"]).round(2).to_numpy()}, names)
        if len(shares):
            about = "The judged contigs' mean probability, in all samples together."
            style = {"ylab": "Misassembled contigs %", "sort_samples": False, "cpswitch": False, "use_legend": False}
            yield section(f"by_{measure}", f"Misassembly by {measure}", about, "bargraph", cells(shares), **style)


def _pictures(worst: pd.DataFrame, samples: Sequence[SampleFiles]) -> Iterator[Section]:
    by_name, pictures = {sample.name: sample for sample in samples}, []
    for _, row in worst[worst["start"].notna()].head(PICTURES).iterrows():
        if len(trace := read_trace(by_name[row["sample"]], row["contig"], row["start"])):
            name = LABEL_SEPARATOR.join([row["sample"], row["contig"]])
            caption = f"{name}: {row['kind']} at {row['start']:,.0f}, probability {row['score'] / 1000:.2f}"
            pictures.append(draw_breakpoint(caption, row["start"], trace))
    if pictures:
        about = (
            "The surest breakpoints, at the dashed line. At a false join the spanning pairs dip, reads are clipped, "
            "and mates stray to other places. Long reads count as pairs. "
            "The .bedgraph files hold the same tracks for IGV."
        )
        yield section("evidence", "Breakpoint evidence", about, "html", "".join(pictures))


def _contig_sections(results: RunResults, samples: Sequence[SampleFiles]) -> Iterator[Section]:
    about = "A contig is flagged from a probability of 0.5 (ResMiCo: 0.8). contigs.tsv says why one was not judged."
    counts = cells(results.contig_counts.set_index("sample")[list(CONTIG_GROUPS)])
    yield section("contigs", "Contigs", about, "bargraph", counts, ylab="Contigs") | {"categories": CONTIG_GROUPS}
    yield from _band_sections(results.contig_bands)
    if len(results.worst_contigs):
        about = f"Up to {WORST_CONTIGS} flagged contigs, surest first. All are in contigs.tsv and breakpoints.bed."
        table = labelled(results.worst_contigs, "sample", "contig")
        yield table_section(
            "worst", "Flagged contigs", about, "Contig", table, "probability length depth start kind in_bins"
        )
        yield from _pictures(results.worst_contigs, samples)


def build_sections(results: RunResults, samples: Sequence[SampleFiles]) -> list[Section]:
    """In the order of the page."""
    sections = [_verdicts(results.verdicts)]
    if len(results.assemblies) or len(results.bins):
        sections.insert(0, _general_statistics(results))
    if len(results.assemblies):
        sections += _assembly_sections(results)
    if len(results.bins):
        sections += bin_sections(results.bins)
    if len(results.contig_counts):
        sections += _contig_sections(results, samples)
    return sections
