"""Assemblies made without an assembler: true sequence with errors planted in it.

Nothing here records a label. The labeller judges these assemblies as it does any other.
"""

import numpy as np

from asmaudit.inputs.bases import UNKNOWN, Codes, reverse_complement

SHORTEST_PIECE = 300


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _gap(length: int) -> Codes:
    return np.full(length, UNKNOWN, np.uint8)


def _plant_one(codes: Codes, rng: np.random.Generator) -> Codes:
    size = min(int(_log_uniform(150, 30_000, rng)), len(codes) // 10)
    start = rng.integers(SHORTEST_PIECE, len(codes) - size - SHORTEST_PIECE)
    before, piece, after = codes[:start], codes[start : start + size], codes[start + size :]
    kind = rng.choice(["inversion", "move", "deletion", "duplication", "gap"], p=[0.2, 0.3, 0.2, 0.1, 0.2])
    if kind == "inversion":
        return np.concatenate([before, reverse_complement(piece), after])
    if kind == "deletion":
        return np.concatenate([before, after])
    if kind == "duplication":
        return np.concatenate([before, piece[:2000], piece, after])
    if kind == "gap":
        # A scaffold gap of the right size, which is no error.
        return np.concatenate([before, _gap(min(size // 10, 500)), piece[min(size // 10, 500) :], after])
    rest = np.concatenate([before, after])
    target = rng.integers(SHORTEST_PIECE, len(rest) - SHORTEST_PIECE)
    join = _gap(int(rng.integers(10, 200)) if rng.random() < 0.2 else 0)
    return np.concatenate([rest[:target], join, piece, rest[target:]])


def plant_repeats(strains: list[Codes], rng: np.random.Generator) -> list[Codes]:
    """True sequences with long repeats added, as few slices have any of their own. Strains get them at other places."""
    units = []
    for _ in range(rng.integers(2, 5)):
        size = int(_log_uniform(1000, 15_000, rng))
        start = rng.integers(len(strains[0]) - size)
        units += [strains[0][start : start + size]] * int(rng.integers(1, 4))
    for number, codes in enumerate(strains):
        for unit in units:
            is_changed = rng.random(len(unit)) < rng.choice([0, 0.002, 0.01])
            copy = np.where(is_changed, (unit + 1) % 4, unit).astype(np.uint8)
            copies = np.tile(copy[: rng.integers(200, 1000)], rng.integers(3, 12)) if rng.random() < 0.2 else copy
            codes = np.insert(
                codes, rng.integers(len(codes)), copies if rng.random() < 0.5 else reverse_complement(copies)
            )
        strains[number] = codes
    return strains


def with_rearranged_strain(codes: Codes, rng: np.random.Generator) -> list[Codes]:
    """Copies of a true sequence and of a strain made from it, whose numbers give each its share of the reads."""
    strain = codes
    for _ in range(rng.integers(3, 15)):
        strain = _plant_one(strain, rng)
    strain = strain[strain != UNKNOWN]
    is_changed = rng.random(len(strain)) < _log_uniform(1e-4, 2e-2, rng)
    strain = np.where(is_changed, (strain + 1) % 4, strain).astype(np.uint8)
    return [codes] * int(rng.integers(1, 4)) + [strain] * int(rng.integers(1, 3))


def plant_errors(sequence: Codes, rng: np.random.Generator, *, misassemble: bool) -> list[Codes]:
    """Contigs from one true sequence: rearranged if asked, and at random cut up, thinned and mutated."""
    codes = sequence.copy()
    for _ in range(int(_log_uniform(1, 25, rng)) if misassemble else 0):
        codes = _plant_one(codes, rng)
    cuts = int(len(codes) / _log_uniform(4000, 2 * len(codes), rng)) if rng.random() < 0.7 else 0
    contigs = np.split(codes, np.sort(rng.integers(0, len(codes), cuts)))
    lost_share = rng.uniform(0, 0.4) if rng.random() < 0.3 else 0
    kept = [contig for contig in contigs if len(contig) >= SHORTEST_PIECE and rng.random() >= lost_share] or [codes]
    error_rate = _log_uniform(1e-5, 2e-2, rng) if rng.random() < 0.4 else 0
    for contig in kept:
        sites = np.flatnonzero((rng.random(len(contig)) < error_rate) & (contig != UNKNOWN))
        contig[sites] = (contig[sites] + rng.integers(1, 4, len(sites))) % 4
    return kept
