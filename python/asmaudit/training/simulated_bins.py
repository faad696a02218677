"""Simulated bins: a genome cut into contigs, some lost, and others added that do not belong."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from asmaudit.evidence.kmers import NO_KMER, hash_kmers
from asmaudit.inputs.bases import encode

SHORTEST_CONTIG = 1500
TILE = 500
# A binner is e times less likely to take a contig that is this far from its bin in GC.
GC_TOLERANCE = 0.02
REPEAT_PENALTY = 5
LOOKALIKE_CANDIDATES = 8


class Source(StrEnum):
    COPIES = "second copies"
    SPECIES = "same species"
    GENUS = "same genus"
    PHYLUM = "same phylum"
    DISTANT = "another phylum"


TRAINING_SOURCES = dict(zip(Source, (0.3, 0.15, 0.15, 0.18, 0.22), strict=True))
# The rank that a donor shares with the bin's genome, and the one that it does not.
_KINSHIP = {
    Source.SPECIES: ("species_cluster", None),
    Source.GENUS: ("genus", "species_cluster"),
    Source.PHYLUM: ("phylum", "genus"),
    Source.DISTANT: (None, "phylum"),
}


@dataclass(frozen=True)
class Part:
    """Half-open intervals, in order, of one genome's sequences laid end to end."""

    genome: int
    starts: np.ndarray
    ends: np.ndarray
    source: Source | None = None

    @property
    def bases(self) -> int:
        return int((self.ends - self.starts).sum())


@dataclass(frozen=True)
class SimulatedBin:
    """The first part is of the dominant genome."""

    parts: list[Part]
    completeness: float
    contamination: float


def profile_tiles(sequence: str) -> np.ndarray:
    """Two rows, with each tile's share of G and C and its share of repeated k-mers."""
    codes = encode(sequence)
    hashes = pd.Series(hash_kmers(codes))
    # A sixteenth of the k-mers shows the repeats as well as all would.
    sampled = hashes[hashes < NO_KMER // np.uint64(16)]
    repeats = 16 * np.bincount(sampled.index[sampled.duplicated(keep=False)] // TILE, minlength=len(codes) // TILE + 1)
    strong = np.bincount(np.flatnonzero((codes == 1) | (codes == 2)) // TILE, minlength=len(repeats))
    return (np.array([strong, repeats]) / TILE).clip(max=1).astype(np.float32)


def _cut(genome: int, length: int, typical_contig: float, rng: np.random.Generator) -> Part:
    sizes = SHORTEST_CONTIG + rng.lognormal(np.log(typical_contig), 0.9, int(2 * length / typical_contig) + 10)
    ends = np.cumsum(sizes.astype(np.int64))
    ends = np.append(ends[ends < length], length)
    return Part(genome, np.append(0, ends[:-1]), ends)


def _take(part: Part, bases: float, keenness: np.ndarray, source: Source | None, rng: np.random.Generator) -> Part:
    """Contigs drawn with log odds of `keenness`, that come as near to `bases` as whole contigs can."""
    order = np.argsort(-keenness - rng.gumbel(size=len(keenness)))
    sizes = (part.ends - part.starts)[order]
    chosen = np.sort(order[np.cumsum(sizes) - sizes / 2 <= bases])
    return Part(part.genome, part.starts[chosen], part.ends[chosen], source)


class BinDrawer:
    """Genomes are positions in `taxa`, `lengths` and `tiles`. Proteomes have no tiles, and mix only with each other."""

    def __init__(self, taxa: pd.DataFrame, lengths: Sequence[int], tiles: Sequence[np.ndarray | None]) -> None:
        self.lengths = lengths
        self.sums = [None if own is None else np.cumsum(np.pad(own, ((0, 0), (1, 0))), 1, float) for own in tiles]
        self.gc = np.array([0.5 if own is None else np.median(own[0]) for own in tiles])
        has_dna = np.array([own is not None for own in tiles])

        def share(rank: str | None, otherwise: bool) -> np.ndarray:
            names = taxa[rank].to_numpy(str) if rank else None
            return np.array(otherwise) if names is None else (names[:, None] == names) & (names != "")

        itself = np.eye(len(taxa), dtype=bool)
        self.is_donor = {Source.COPIES: itself} | {
            source: share(same, True) & ~share(other, False) & ~itself & (has_dna[:, None] == has_dna)
            for source, (same, other) in _KINSHIP.items()
        }

    def sources(self, genome: int) -> list[Source]:
        return [source for source in Source if self.is_donor[source][genome].any()]

    def _keenness(self, part: Part, host: int, is_like_mag: bool) -> np.ndarray:
        """A binner leaves out repeats, and contigs that are short or unlike the rest, as islands and rRNA are."""
        if not is_like_mag or (sums := self.sums[part.genome]) is None:
            return np.zeros(len(part.starts))
        last = np.minimum(-(-part.ends // TILE), sums.shape[1] - 1)
        first = np.minimum(part.starts // TILE, last - 1)
        gc, repeated = (sums[:, last] - sums[:, first]) / (last - first)
        shortness = 2 * SHORTEST_CONTIG / (part.ends - part.starts)
        return np.asarray(-np.abs(gc - self.gc[host]) / GC_TOLERANCE - REPEAT_PENALTY * repeated - shortness)

    def draw(
        self,
        genome: int,
        completeness: float,
        contaminants: Sequence[tuple[Source, float]],
        is_like_mag: bool,
        rng: np.random.Generator,
    ) -> SimulatedBin:
        """Amounts are shares of the genome's length. No donor gives more than the genome, which stays dominant."""
        length, typical_contig = self.lengths[genome], np.exp(rng.uniform(np.log(2000), np.log(80_000)))
        is_finished = completeness == 1 and rng.random() < 0.3
        contigs = _cut(genome, length, 100 * length if is_finished else typical_contig, rng)
        wanted = float(max(completeness * length, (contigs.ends - contigs.starts).max()))
        parts = [own := _take(contigs, wanted, self._keenness(contigs, genome, is_like_mag), None, rng)]
        for source, share in contaminants:
            donors = rng.choice(np.flatnonzero(self.is_donor[source][genome]), LOOKALIKE_CANDIDATES)
            donor = int(donors[np.abs(self.gc[donors] - self.gc[genome]).argmin() if is_like_mag else 0])
            offered = own if source == Source.COPIES else _cut(donor, self.lengths[donor], typical_contig / 2, rng)
            keenness = self._keenness(offered, genome, is_like_mag)
            parts.append(_take(offered, min(share * length, 0.9 * own.bases), keenness, source, rng))
        return SimulatedBin(parts, 100 * own.bases / length, 100 * sum(part.bases for part in parts[1:]) / length)

    def draw_for_training(self, genome: int, rng: np.random.Generator) -> SimulatedBin:
        """Mostly bins of usable quality, with enough wrecks for the model to know one."""
        levels = [1, rng.uniform(0.9, 1), rng.uniform(0.5, 1), rng.uniform(0.05, 0.5)]
        completeness = rng.choice(levels, p=[0.1, 0.2, 0.5, 0.2])
        levels = [0, rng.uniform(0, 0.1), rng.uniform(0.1, 0.4), rng.uniform(0.4, 0.9), rng.uniform(0.9, 2.5)]
        remaining, contaminants = rng.choice(levels, p=[0.25, 0.42, 0.18, 0.1, 0.05]) * completeness, []
        sources = self.sources(genome)
        odds = np.array([TRAINING_SOURCES[source] for source in sources])
        while remaining > 0:
            share = min(remaining, rng.choice([0.9, rng.uniform(0.02, 0.5)], p=[0.6, 0.4]) * completeness)
            contaminants.append((sources[rng.choice(len(sources), p=odds / odds.sum())], share))
            remaining -= share
        return self.draw(genome, completeness, contaminants, rng.random() < 0.5, rng)
