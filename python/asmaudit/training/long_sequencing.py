"""Simulated long reads, with each platform's kinds of error and a real run's flaws."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asmaudit.inputs.bases import Codes, decode, reverse_complement
from asmaudit.inputs.long_reads import HIFI, NANOPORE, PACBIO_CLR
from asmaudit.training.sequencing import Molecule, Protocol

SHORTEST_READ = 500


class Platform(NamedTuple):
    """A run's error rate is drawn between two limits. `kinds` shares it among substitutions, insertions, deletions."""

    error_rates: tuple[float, float]
    kinds: tuple[float, float, float]
    length_spread: float
    junk_share: float


PLATFORMS = {
    HIFI: Platform((0.001, 0.005), (0.1, 0.45, 0.45), 0.25, 0.001),
    NANOPORE: Platform((0.012, 0.07), (0.35, 0.25, 0.4), 0.7, 0.01),
    PACBIO_CLR: Platform((0.1, 0.14), (0.12, 0.55, 0.33), 0.6, 0.02),
}


def _with_errors(codes: Codes, rate: float, kinds: tuple[float, float, float], rng: np.random.Generator) -> Codes:
    """Indels favour runs of one base, and some reads have a poor patch."""
    odds = np.where(np.diff(codes, prepend=codes[0] + 1) == 0, 2.0, 0.65) * rate
    if rng.random() < 0.1:
        start = rng.integers(len(codes))
        odds[start : start + rng.integers(50, 500)] = min(8 * rate, 0.5)
    sites = np.flatnonzero(rng.random(len(codes)) < odds)
    kind, read, copies = rng.choice(3, len(sites), p=kinds), codes.copy(), np.ones(len(codes), int)
    read[sites[kind == 0]] = (read[sites[kind == 0]] + rng.integers(1, 4, (kind == 0).sum())) % 4
    copies[sites[kind == 1]], copies[sites[kind == 2]] = 2, 0
    read = read.repeat(copies)
    inserted = np.cumsum(copies)[sites[kind == 1]] - 1
    is_random = rng.random(len(inserted)) < 0.5
    read[inserted[is_random]] = rng.integers(4, size=is_random.sum())
    return read


def _fragments(molecule: Molecule, protocol: Protocol, spread: float, rng: np.random.Generator) -> list[Codes]:
    length, fragments = len(molecule.codes), []
    reach = 0 if molecule.circular else protocol.read_length
    count = round(molecule.depth * (length + reach) / protocol.read_length)
    for size in rng.lognormal(np.log(protocol.read_length) - spread**2 / 2, spread, count).astype(int):
        start = rng.integers(0 if molecule.circular else -size, length)
        places = np.arange(start, start + min(size, length))
        places = places % length if molecule.circular else places[(places >= 0) & (places < length)]
        if len(places) >= SHORTEST_READ:
            fragments.append(
                molecule.codes[places] if rng.random() < 0.5 else reverse_complement(molecule.codes[places])
            )
    return fragments


def simulate_long_reads(molecules: Sequence[Molecule], protocol: Protocol, seed: int, folder: Path) -> list[Path]:
    """Write reads_1.fq into `folder`. `protocol` gives the platform, the mean length and the share of chimeras."""
    rng, platform = np.random.default_rng(seed), PLATFORMS[protocol.platform]
    usual_rate = np.exp(rng.uniform(*np.log(platform.error_rates)))
    fragments = [one for molecule in molecules for one in _fragments(molecule, protocol, platform.length_spread, rng)]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "reads_1.fq").open("w") as handle:
        for number, codes in enumerate(fragments):
            if rng.random() < protocol.chimeras:
                # Two molecules joined, or one read out and back.
                other = fragments[rng.integers(len(fragments))] if rng.random() < 0.5 else reverse_complement(codes)
                codes = np.concatenate([codes, other[: rng.integers(len(other))]])
            if rng.random() < platform.junk_share:
                codes = np.concatenate(
                    [codes[: rng.integers(2) * len(codes)], rng.integers(4, size=1000, dtype=np.uint8)]
                )
            rate = min(usual_rate * rng.lognormal(0, 0.3), 0.2)
            read = decode(_with_errors(codes, rate, platform.kinds, rng))
            quality = 0 if protocol.platform == PACBIO_CLR else round(-10 * np.log10(rate))
            handle.write(f"@r{number}\n{read}\n+\n{chr(33 + quality) * len(read)}\n")
    return [folder / "reads_1.fq"]
