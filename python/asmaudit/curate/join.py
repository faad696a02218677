"""Joining what the reads show of each contig to the bins that hold it."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.bins.members import checksum
from asmaudit.bins.results import BIN_KEY, BinResults, count_suspects
from asmaudit.curate.depths import coverage_depths, depth_odds, weighted_median
from asmaudit.inputs.fasta import read_fasta

log = logging.getLogger(__name__)

# Reads of one strain give about a tenth of this.
MIXED_VARIANTS = 1.0
TELLING_ODDS = 3


def match_contigs(members: pd.DataFrame, fasta: Path) -> pd.Series:
    """Each one's name in the assembly: by sequence, since binners rename, and failing that by name and length."""
    wanted = set(members["checksum"])
    by_sequence: dict[str, list[str]] = {}
    lengths = {}
    for name, sequence in read_fasta(fasta):
        lengths[name] = len(sequence)
        if (key := checksum(sequence)) in wanted:
            by_sequence.setdefault(key, []).append(name)

    def match(name: str, length: int, key: str) -> str | None:
        equals = by_sequence.get(key, [name] if lengths.get(name) == length else [])
        return name if name in equals else next(iter(equals), None)

    rows = members[["contig", "length", "checksum"]].itertuples(index=False)
    return pd.Series([match(*row) for row in rows], members.index, object)


def _summarise(members: pd.DataFrame) -> dict[str, float]:
    lengths, is_flagged = members["length"].to_numpy(), members["flagged"].astype("boolean")
    return {
        "depth": weighted_median(members["depth"].to_numpy(float), lengths),
        "misassembled_contigs": is_flagged.sum(min_count=1),
        "misassembled_bases": (members["length"] * is_flagged).sum(min_count=1),
        "variants_per_kb": weighted_median(members["variants_per_kb"].to_numpy(float), lengths),
        "unmatched_contigs": members["assembly_contig"].isna().sum(),
    }


def _with_reason(reasons: pd.Series, reason: str, applies: np.ndarray) -> pd.Series:
    return reasons.mask(applies, (reasons + f", {reason}").str.removeprefix(", "))


def join_bins(
    results: BinResults, fasta: Path, contigs: pd.DataFrame, coverage_bams: Sequence[Path], work: Path, threads: int = 1
) -> BinResults:
    """`contigs` is the assembly's contigs.tsv."""
    members = results.members.assign(assembly_contig=match_contigs(results.members, fasta))
    if unmatched := members["assembly_contig"].isna().sum():
        log.warning("%d contigs of the bins are not in %s, so the reads say nothing of them", unmatched, fasta)
    known = contigs.set_index("contig")[["depth", "probability", "flagged", "variants_per_kb"]]
    members = members.join(known.rename(columns={"probability": "misassembly"}), on="assembly_contig")
    depths = members[["depth"]].to_numpy(float)
    if coverage_bams:
        others = coverage_depths(fasta, coverage_bams, work, threads).reindex(members["assembly_contig"])
        depths = np.hstack([depths, others])

    odds, summaries = np.ones(len(members)), {}
    for key, rows in members.groupby(BIN_KEY).indices.items():
        odds[rows] = depth_odds(depths[rows], members["length"].to_numpy()[rows])
        summaries[key] = _summarise(members.iloc[rows])
    raised = members["foreign"] * odds
    reasons = _with_reason(members["reasons"], "depth", odds >= TELLING_ODDS)
    members = members.assign(
        foreign=(raised / (raised + 1 - members["foreign"])).round(3),
        reasons=_with_reason(reasons, "breakpoint", members["flagged"].fillna(False).to_numpy(bool)),
    )
    counts = ["misassembled_contigs", "misassembled_bases", "unmatched_contigs"]
    keys = results.bins[BIN_KEY].itertuples(index=False)
    added = pd.DataFrame([summaries.get(tuple(key), {}) for key in keys], columns=["depth", "variants_per_kb", *counts])
    added = added.astype({"depth": float, "variants_per_kb": float, **dict.fromkeys(counts, "Int64")})
    added.insert(2, "strain_mixture", added["variants_per_kb"].astype("Float64") >= MIXED_VARIANTS)
    bins = count_suspects(results.bins, members)
    bins = pd.concat([bins.drop(columns="status"), added, bins["status"]], axis=1)
    return BinResults(bins, members.drop(columns=["flagged", "variants_per_kb"]))
