"""ResMiCo's 23 candidate features of each position, under its own names. Its network takes 14 of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asmaudit.contigs.resmico.pileup import MEASURED, ROWS, Sum, finish_sums, last_lot, pile_up, survey
from asmaudit.errors import OutsideDomainError
from asmaudit.evidence.htslib import Reader
from asmaudit.evidence.sample import OpenSample
from asmaudit.inputs.bases import Codes

PUBLISHED_FEATURES = (
    *("num_query_A", "num_query_C", "num_query_G", "num_query_T", "mean_mapq_Match", "stdev_al_score_Match"),
    *("mean_al_score_Match", "mean_insert_size_Match", "coverage", "min_al_score_Match", "num_SNPs"),
    *("min_insert_size_Match", "num_proper_Match", "num_orphans_Match"),
)
ALL_FEATURES = (
    *PUBLISHED_FEATURES,
    *("stdev_insert_size_Match", "max_insert_size_Match", "min_mapq_Match", "stdev_mapq_Match", "max_mapq_Match"),
    *("max_al_score_Match", "num_discordant", "num_proper_SNP", "ref_base"),
)
# Means and standard deviations over ResMiCo's training set, from its stats_cov.json.
SCALING = {
    "coverage": (12.57, 8.14),
    "min_insert_size_Match": (170.677527, 106.319385),
    "mean_insert_size_Match": (287.724472, 94.946705),
    "stdev_insert_size_Match": (82.925898, 61.754891),
    "max_insert_size_Match": (408.575902, 162.846474),
    "min_mapq_Match": (32.644525, 14.485755),
    "mean_mapq_Match": (39.629127, 5.337342),
    "stdev_mapq_Match": (3.273288, 5.299184),
    "max_mapq_Match": (41.719847, 2.610972),
    "min_al_score_Match": (-19.973078, 21.454104),
    "mean_al_score_Match": (-6.679149, 8.148875),
    "stdev_al_score_Match": (6.653781, 7.458285),
    "max_al_score_Match": (-0.720856, 3.252073),
}
SHARE_STEPS = 10_000


def channels_of(features: Sequence[str]) -> list[str]:
    """The feature behind each input channel. The contig's base takes four."""
    return [name for name in features for _ in range(4 if name == "ref_base" else 1)]


def _count(name: str, sums: np.ndarray, codes: Codes) -> np.ndarray:
    bases = sums[Sum.BASES :]
    if name.startswith("num_query_"):
        return np.asarray(bases["ACGT".index(name[-1])])
    if name == "num_SNPs":
        return np.asarray((bases * (codes != np.arange(4)[:, None])).sum(axis=0))
    if name == "num_proper_SNP":
        return np.asarray(sums[Sum.PROPER] - sums[Sum.PROPER_MATCHES])
    rows = {"proper_Match": Sum.PROPER_MATCHES, "orphans_Match": Sum.ORPHAN_MATCHES, "discordant": Sum.DISCORDANT}
    return np.asarray(sums[rows[name.removeprefix("num_")]])


def _statistic(name: str, sums: np.ndarray, extremes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its values, and where it is defined."""
    statistic, _, measure = name.removesuffix("_Match").partition("_")
    row, matches = MEASURED.index(measure), sums[Sum.MATCHES]
    if statistic in ("min", "max"):
        return extremes[int(statistic == "max"), row], matches > 0
    total = sums[Sum.VALUES + row]
    if statistic == "mean":
        return total / np.maximum(matches, 1), matches > 0
    return np.sqrt((matches * sums[Sum.SQUARES + row] - total**2) / np.maximum(matches * (matches - 1), 1)), matches > 1


def _channels(name: str, sums: np.ndarray, extremes: np.ndarray, codes: Codes) -> list[np.ndarray]:
    if name == "ref_base":
        return [codes == base for base in range(4)]
    if name.startswith("num_"):
        return [np.floor(SHARE_STEPS * _count(name, sums, codes) / np.maximum(sums[Sum.COVERAGE], 1)) / SHARE_STEPS]
    values, is_defined = (sums[Sum.COVERAGE], True) if name == "coverage" else _statistic(name, sums, extremes)
    mean, deviation = SCALING[name]
    return [(values - mean) / deviation * is_defined]


@dataclass(frozen=True)
class Thinned:
    """A contig, its depth before thinning, and the last lot of the records that are kept."""

    sample: OpenSample
    contig: int
    depth: float
    last: np.uint64

    @property
    def length(self) -> int:
        return int(self.sample.assembly.lengths[self.contig])

    def features(self, start: int, end: int, names: Sequence[str]) -> np.ndarray:
        """Scaled as the network takes them: (positions, channels)."""
        codes = self.sample.assembly.codes(self.contig, start, end)
        sums = np.zeros((len(codes) + 1, ROWS), np.int64)
        extremes = np.empty((2, len(MEASURED), len(codes)), np.int16)
        extremes[0], extremes[1] = np.iinfo(np.int16).max, np.iinfo(np.int16).min
        for reader in self.sample.readers:
            with reader.query(reader.alignments.reference_ids[self.contig], start, end) as query:
                pile_up(query, codes, start, self.last, sums, extremes)
        finish_sums(sums)
        by_row = np.ascontiguousarray(sums[:-1].T)
        channels = [channel for name in names for channel in _channels(name, by_row, extremes, codes)]
        return np.array(channels, np.float32).T


def _survey(reader: Reader, contig: int) -> tuple[np.ndarray, np.ndarray]:
    with reader.query(reader.alignments.reference_ids[contig]) as query:
        lots, lengths, foreign = survey(query)
    if foreign:
        raise OutsideDomainError(
            f"{reader.alignments.source}: was not mapped by Bowtie2 end to end (its AS tags are absent or above 0, or "
            "its mapping qualities above 42), and ResMiCo knows no other scores. Map again, or use the default model."
        )
    return lots, lengths


def thin(sample: OpenSample, contig: int) -> Thinned:
    lots, lengths = map(np.concatenate, zip(*(_survey(reader, contig) for reader in sample.readers), strict=True))
    length = int(sample.assembly.lengths[contig])
    return Thinned(sample, contig, lengths.sum() / max(length, 1), last_lot(lots, lengths, length))
