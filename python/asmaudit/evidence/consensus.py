"""What the reads say of each single base."""

from typing import NamedTuple

import numpy as np

from asmaudit.evidence.reads import LARGE_INDEL, SMALL_INDEL, Edits
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel

# Below this depth, the reads cannot vouch for a base or overrule it.
ASSESSED_DEPTH = 5
SPAN_REACH = 15
TOTALS = (
    *("depth_sum", "gap_bases", "assessed_bases", "variant_bases", "error_free_bases"),
    *("refuted_bases", "wrong_bases", "disputed_bases", "single_bases", "collapsed_bases"),
)
REPEAT_TILE, REPEAT_TILES = 100, 5
# Under two, since depth tails off at a repeat's edges.
REPEAT_DEPTH = 1.75
# In rising order: one of very few reads differs; the reads hold a second allele; most hold it; so many that the contig
# is wrong or of a minor strain; all but slips.
AGREED, DISPUTED, VARIANT, OUTVOTED, WRONG, REFUTED = range(6)


class Consensus(NamedTuple):
    """By position, but for `is_shared`, which says of each edit whether too many reads have it for a slip."""

    depth: np.ndarray
    spanning: np.ndarray
    calls: np.ndarray
    is_shared: np.ndarray


@kernel
def cover(differences: np.ndarray, start: int, end: int) -> None:
    start, end = max(start, 0), min(end, len(differences) - 1)
    if start < end:
        differences[start] += 1
        differences[end] -= 1


@kernel
def _call(count: int, depth: int) -> int:
    # Three quarters, so that a heterozygous site or an even strain mixture is a variant and no error.
    if depth >= ASSESSED_DEPTH and 4 * count > 3 * depth:
        return REFUTED if depth - count <= max(1, depth // 10) else WRONG
    if count < 2 or 7 * count < depth:
        return DISPUTED if depth <= 2 else AGREED
    return OUTVOTED if 2 * count > depth else VARIANT


@kernel
def call_bases(reads: np.ndarray, edits: Edits, size: int) -> Consensus:
    depth, spanning = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    alleles = np.zeros((size, SMALL_INDEL + 1), np.int32)
    counted = np.empty(len(edits), np.int32)
    total = 0
    for read in reads:
        start = read.start
        cover(depth, start, read.end)
        for edit in range(read.first_edit, read.last_edit):
            position, kind = edits[edit, 0], edits[edit, 2]
            if kind == LARGE_INDEL:
                cover(spanning, start + SPAN_REACH, position - SPAN_REACH)
                start = position + edits[edit, 1]
            elif 0 <= position < size:
                alleles[position, kind] += 1
                counted[total] = edit
                total += 1
        cover(spanning, start + SPAN_REACH, read.end - SPAN_REACH)
    deep = spanned = 0
    for position in range(size):
        deep, spanned = deep + depth[position], spanned + spanning[position]
        depth[position], spanning[position] = deep, spanned
    calls, is_shared = np.zeros(size, np.uint8), np.zeros(len(edits), np.bool_)
    for edit in counted[:total]:
        position = edits[edit, 0]
        count = alleles[position, edits[edit, 2]]
        calls[position] = max(calls[position], _call(count, depth[position]))
        is_shared[edit] = count >= 2 and 20 * count >= depth[position]
    return Consensus(depth, spanning, calls, is_shared)


@kernel
def _collapsed_bases(depths: np.ndarray) -> int:
    """The bases of the further copies that would bring runs of high depth down to the window's usual depth."""
    count = len(depths) // REPEAT_TILE
    if count < 4 * REPEAT_TILES:
        return 0
    tiles = depths[: count * REPEAT_TILE].reshape(count, REPEAT_TILE).sum(axis=1) / REPEAT_TILE
    usual = max(np.median(tiles), 1.0)
    # In shallow data, chance alone would pass the ratio.
    limit = max(REPEAT_DEPTH * usual, usual + 3 * usual**0.5)
    copies, run = 0.0, 0
    for tile in range(count + 1):
        if tile < count and tiles[tile] >= limit:
            run += 1
        else:
            copies += (tiles[tile - run : tile].sum() / usual - run) * (run >= REPEAT_TILES)
            run = 0
    return round(copies * REPEAT_TILE)


@kernel
def total_bases(consensus: Consensus, codes: Codes, bounds: tuple[int, int, int, int]) -> np.ndarray:
    """TOTALS over a window. `bounds` is its start and end, then the contig's, all as positions in `codes`."""
    start, end, contig_start, contig_end = bounds
    depths, spanning, calls = consensus.depth[start:end], consensus.spanning[start:end], consensus.calls[start:end]
    bases = codes[start:end]
    inner_start, inner_end = contig_start + SPAN_REACH - start, contig_end - SPAN_REACH - start
    depth_sum = gaps = assessed = variants = error_free = refuted = wrong = disputed = single = 0
    # No branches, so that it is vectorised.
    for index in range(len(bases)):
        is_base, call = bases[index] != UNKNOWN, calls[index]
        is_assessed = is_base & (depths[index] >= ASSESSED_DEPTH)
        gaps += not is_base
        depth_sum += depths[index] * is_base
        assessed += is_assessed
        variants += is_assessed & (call >= VARIANT) & (call < REFUTED)
        is_held = (spanning[index] > 0) | (index < inner_start) | (index >= inner_end)
        error_free += is_assessed & is_held & (call < WRONG)
        refuted += is_base & (call == REFUTED)
        wrong += is_base & (call == WRONG)
        disputed += is_base & (call == DISPUTED)
        single += is_base & (depths[index] == 1)
    collapsed = _collapsed_bases(depths)
    return np.array([depth_sum, gaps, assessed, variants, error_free, refuted, wrong, disputed, single, collapsed])
