"""Each sample's results in a few sentences, and what a score was lost to."""

from collections.abc import Iterator

import pandas as pd

from asmaudit.bins.results import TIERS
from asmaudit.tables import OK

# Above this, nothing is worth naming as the cause.
NEARLY_PERFECT = 98


def score_factors(assemblies: pd.DataFrame) -> pd.DataFrame:
    """Three shares whose product is the score's. NaN where the model gives no accuracy."""
    table = assemblies.reindex(columns=["score", "accuracy", "length", "scored_bases", "missing_bases"]).astype(float)
    scored = table["length"] * table["scored_bases"] / 100
    right, held = table["accuracy"] / 100, scored / (scored + table["missing_bases"].fillna(0))
    factors = {"errors": right, "missing sequence": held, "fragmentation": table["score"] / 100 / right / held}
    return pd.DataFrame(factors).clip(lower=1e-6)


def main_loss(factors: pd.DataFrame) -> pd.Series:
    return factors.dropna().idxmin(axis=1).reindex(factors.index)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _of_assembly(assembly: pd.DataFrame, counts: pd.DataFrame) -> Iterator[str]:
    for (_, row), loss in zip(assembly.iterrows(), main_loss(score_factors(assembly)), strict=True):
        if row["status"] != OK:
            yield f"The assembly has no score: {row['status']}."
        elif pd.isna(loss) or row["score"] >= NEARLY_PERFECT:
            yield f"The assembly scores {row['score']:.0f} of 100."
        else:
            yield f"The assembly scores {row['score']:.0f} of 100, and loses most to {loss}."
    for _, row in counts.iterrows():
        if judged := row["flagged"] + row["passed"]:
            yield f"Flagged as misassembled: {row['flagged']:,} of {_counted(judged, 'judged contig')}."


def _of_bins(bins: pd.DataFrame) -> Iterator[str]:
    counts = bins["tier"].value_counts()
    shares = [f"{counts[tier]:,} {tier}" for tier in TIERS if tier in counts]
    shares += [f"{unjudged:,} without a figure"] if (unjudged := bins["tier"].isna().sum()) else []
    yield f"{_counted(len(bins), 'bin')}: {', '.join(shares)}."
    faults = {
        "foreign_contigs": "Contigs look foreign in",
        "misassembled_contigs": "Misassembled contigs lie in",
        "strain_mixture": "The reads show mixed strains in",
        "unmatched_contigs": "Contigs that the assembly lacks lie in",
    }
    for column, words in faults.items():
        if column in bins and (number := (bins[column].astype(float) > 0).sum()):
            yield f"{words} {_counted(number, 'bin')}."


def verdict(assembly: pd.DataFrame, contig_counts: pd.DataFrame, bins: pd.DataFrame, lacking: list[str]) -> str:
    """From one sample's rows. `lacking` names the files that its inputs should have given."""
    sentences = [f"FAILED: a step did not finish, so it has no {', '.join(lacking)}."] if lacking else []
    return " ".join([*sentences, *_of_assembly(assembly, contig_counts), *(_of_bins(bins) if len(bins) else [])])
