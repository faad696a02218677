"""The report's sections on bins."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from asmaudit.bins.results import RRNAS, TIERS, WHOLE_RRNA, name_reasons
from asmaudit.report.layout import Section, cells, labelled, section, table_section

# Past these, a page is slow to open.
MOST_ROWS, MOST_POINTS = 600, 600
NO_TIER = "no figure"
TIER_COLOURS = dict(
    zip([*TIERS, NO_TIER], ["#00553e", "#009e73", "#56b4e9", "#e69f00", "#d55e00", "#999999"], strict=True)
)


def _best_first(bins: pd.DataFrame) -> pd.DataFrame:
    tiers = bins["tier"].map({tier: place for place, tier in enumerate(TIERS)}).astype(float).fillna(len(TIERS))
    return bins.iloc[np.lexsort([5 * bins["contamination"] - bins["completeness"], tiers])]


def _bin_table(bins: pd.DataFrame) -> Section:
    about = "Best first. bin_contigs.tsv says which contigs look foreign or misassembled, and why."
    shown = _best_first(bins)
    if len(bins) > MOST_ROWS:
        about += f" These are the best of each sample, {MOST_ROWS} of {len(bins):,}. All are in bins.tsv."
        shown = _best_first(shown.iloc[np.argsort(shown.groupby("sample").cumcount(), kind="stable")[:MOST_ROWS]])
    judged = shown[shown["completeness"].notna()]
    ranges = {
        f"{name}_range": judged[f"{name}_low"].combine(judged[f"{name}_high"], "{:.1f}\N{EN DASH}{:.1f}".format)
        for name in ("completeness", "contamination")
    }
    is_whole = shown[list(RRNAS)].astype(float).rename(columns=lambda name: name[5:].upper()) >= WHOLE_RRNA
    shown = shown.rename(columns={"misassembled_contigs": "flagged_contigs"})
    shown = shown.assign(**ranges, rrnas=name_reasons(is_whole).str.replace(",", ""))
    columns = (
        "tier completeness completeness_range contamination contamination_range rrnas trnas foreign_contigs "
        "flagged_contigs depth variants_per_kb length contigs n50 caution"
    )
    return table_section("bins", "Bins", about, "Bin", shown, columns + " status" * (len(judged) < len(shown)))


def _quality_plot(judged: pd.DataFrame) -> Section:
    about = "One point for each bin, coloured by tier. The lines are MIMAG's thresholds."
    points = judged.assign(x=judged["completeness"], y=judged["contamination"], color=judged["tier"].map(TIER_COLOURS))
    step = 0.25
    while len(points) > MOST_POINTS:
        step *= 1.5
        groups = judged.groupby([judged["tier"], judged["completeness"] // step, judged["contamination"] // step])
        points = groups.agg(x=("completeness", "mean"), y=("contamination", "mean"), bins=("tier", "size"))
        tiers = points.index.get_level_values(0)
        points = points.assign(color=tiers.map(TIER_COLOURS)).round(1)
        points.index = pd.Index(
            [
                f"{count} near {x}, {y} ({tier})"
                for tier, x, y, count in zip(tiers, points["x"], points["y"], points["bins"], strict=True)
            ]
        )
        about = "Bins that lie close together share a point, coloured by tier. The lines are MIMAG's thresholds."
    lines = {"x_lines": (50, 90), "y_lines": (5, 10)}
    drawn = {
        axis: [{"value": at, "color": "#999999", "dash": "dash", "width": 1} for at in own]
        for axis, own in lines.items()
    }
    axes = {"xlab": "Completeness %", "ylab": "Contamination %", "xmin": 0, "xmax": 102, "ymin": -1}
    axes["ymax"] = max(12, 1.05 * judged["contamination"].max())
    return section("quality", "Bin quality", about, "scatter", cells(points[["x", "y", "color"]]), **axes, **drawn)


def bin_sections(bins: pd.DataFrame) -> Iterator[Section]:
    bins = labelled(bins.assign(binner=bins["binner"].replace("NA", "")), "sample", "binner", "bin")
    if len(judged := bins[bins["completeness"].notna()]):
        yield _quality_plot(judged)
    sets = labelled(bins, "sample", "binner")
    counts = cells(pd.crosstab(sets.index, sets["tier"].astype(object).fillna(NO_TIER).to_numpy()))
    tiers = section("tiers", "Bin tiers", "By sample and binner.", "bargraph", counts, ylab="Bins", tt_decimals=0)
    yield tiers | {"categories": {tier: {"name": tier, "color": colour} for tier, colour in TIER_COLOURS.items()}}
    yield _bin_table(bins)
