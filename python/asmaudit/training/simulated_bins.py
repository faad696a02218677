"""Simulated bins: a genome cut into contigs, some lost, and others added that do not belong."""

from dataclasses import dataclass

import numpy as np

SHORTEST_CONTIG = 1500


@dataclass(frozen=True)
class Part:
    """Half-open intervals, in order, of one genome's sequences laid end to end."""

    genome: int
    starts: np.ndarray
    ends: np.ndarray

    @property
    def bases(self) -> int:
        return int((self.ends - self.starts).sum())


@dataclass(frozen=True)
class SimulatedBin:
    parts: list[Part]
    completeness: float
    contamination: float


def _cut(genome: int, length: int, typical_contig: float, rng: np.random.Generator) -> Part:
    sizes = SHORTEST_CONTIG + rng.lognormal(np.log(typical_contig), 0.9, int(2 * length / typical_contig) + 10)
    ends = np.cumsum(sizes.astype(np.int64))
    ends = np.append(ends[ends < length], length)
    return Part(genome, np.append(0, ends[:-1]), ends)


def _take(part: Part, bases: float, rng: np.random.Generator) -> Part:
    """Random contigs that come as near to `bases` as whole contigs can."""
    order = rng.permutation(len(part.starts))
    sizes = (part.ends - part.starts)[order]
    chosen = np.sort(order[np.cumsum(sizes) - sizes / 2 <= bases])
    return Part(part.genome, part.starts[chosen], part.ends[chosen])


def draw_bin(genome: int, lengths: np.ndarray, strangers: np.ndarray, rng: np.random.Generator) -> SimulatedBin:
    """Mostly bins of usable quality, with enough wrecks for the model to know one.

    Contamination is second copies, or contigs of `strangers`. Genomes are positions in `lengths`.
    """
    length = int(lengths[genome])
    typical_contig = np.exp(rng.uniform(np.log(2000), np.log(80_000)))
    wanted = rng.choice([1, rng.uniform(0.9, 1), rng.uniform(0.5, 1), rng.uniform(0.05, 0.5)], p=[0.1, 0.2, 0.5, 0.2])
    contigs = _cut(genome, length, typical_contig, rng)
    own = _take(contigs, float(max(wanted * length, (contigs.ends - contigs.starts).max())), rng)

    levels = [0, rng.uniform(0, 0.1), rng.uniform(0.1, 0.4), rng.uniform(0.4, 2.5)]
    remaining = rng.choice(levels, p=[0.3, 0.42, 0.2, 0.08]) * own.bases
    parts = [own]
    while remaining > 0:
        # No source gives more than the bin's own genome, which stays the dominant one.
        share = min(remaining, rng.uniform(0.3, 0.95) * own.bases)
        stranger = genome if rng.random() < 0.5 else int(rng.choice(strangers))
        source = own if stranger == genome else _cut(stranger, int(lengths[stranger]), typical_contig / 2, rng)
        parts.append(_take(source, share, rng))
        remaining -= share
    return SimulatedBin(parts, 100 * own.bases / length, 100 * sum(part.bases for part in parts[1:]) / length)
