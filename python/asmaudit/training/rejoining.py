"""A real assembly made reckless: its contigs are joined and folded at their repeats, as assemblers do now and then.

Some of these joins are right, and make the hard negatives. The labeller tells which.
"""

import numpy as np

from asmaudit.evidence.kmers import NO_KMER, K, hash_kmers
from asmaudit.inputs.bases import Codes, reverse_complement

ROUNDS = 3
SHARE_OF_REPEATS = 0.25
SHORTEST_LEFTOVER = 250
LONGEST_FOLD = 3000

# A contig's number, and the position just past a k-mer in it.
Place = tuple[int, int]


def _repeat_pairs(contigs: list[Codes], rng: np.random.Generator) -> list[tuple[Place, Place]]:
    """Two places that hold the same k-mer, once for each stretch of repeat, in random order."""
    hashes = np.concatenate([hash_kmers(codes) for codes in contigs])
    order = np.argsort(hashes, kind="stable")
    is_repeat = (hashes[order[1:]] == hashes[order[:-1]]) & (hashes[order[1:]] != NO_KMER)
    partner = np.full(len(hashes), -1)
    partner[order[:-1][is_repeat]] = order[1:][is_repeat]
    firsts = np.flatnonzero((partner >= 0) & (np.roll(partner, 1) < 0))
    offsets = np.cumsum([0, *map(len, contigs)])

    def place(index: int) -> Place:
        contig = int(np.searchsorted(offsets, index, "right")) - 1
        return contig, int(index - offsets[contig]) + 1

    return [(place(first), place(partner[first])) for first in rng.permutation(firsts)]


def _fold(codes: Codes, first: int, second: int, rng: np.random.Generator) -> Codes:
    """Between two copies in one contig: lose the stretch, double it or, if the copies face each other, turn it."""
    if second - first > LONGEST_FOLD:
        return codes
    if not np.array_equal(codes[first - K : first], codes[second - K : second]):
        return np.concatenate([codes[: first - K], reverse_complement(codes[first - K : second]), codes[second:]])
    end, start = (first, second) if rng.random() < 0.8 else (second, first)
    return np.concatenate([codes[:end], codes[start:]])


def _cross(one: Codes, at: int, other: Codes, other_at: int) -> list[Codes]:
    """The longer of the two ways across the repeat, and what that leaves of each contig."""
    if not np.array_equal(one[at - K : at], other[other_at - K : other_at]):
        other, other_at = reverse_complement(other), len(other) - other_at + K
    if at - other_at < (len(one) - len(other)) / 2:
        one, at, other, other_at = other, other_at, one, at
    leftovers = [piece for piece in (one[at - K :], other[:other_at]) if len(piece) >= SHORTEST_LEFTOVER]
    return [np.concatenate([one[:at], other[other_at:]]), *leftovers]


def rejoin(contigs: list[Codes], rng: np.random.Generator) -> list[Codes]:
    # Several rounds, because a collapsed repeat is a contig of its own, and takes two joins to pass through.
    for _ in range(ROUNDS):
        untouched, changed = dict(enumerate(contigs)), []
        for (one, at), (other, other_at) in _repeat_pairs(contigs, rng):
            if one not in untouched or other not in untouched:
                continue
            pair = [untouched.pop(number) for number in sorted({one, other})]
            if rng.random() >= SHARE_OF_REPEATS:
                changed += pair
            elif one == other:
                changed.append(_fold(pair[0], at, other_at, rng))
            else:
                changed += _cross(pair[0], at, pair[1], other_at)
        contigs = [*untouched.values(), *changed]
    return contigs
