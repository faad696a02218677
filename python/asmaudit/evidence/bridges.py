"""Whether reads bridge a place, rather than only cover it.

A false join at a repeat has reads over every base, since each true copy gives reads that agree with one flank and the
repeat. What it lacks is a read or pair that agrees with both flanks. So reads are cut into the stretches over which
they agree with the contig. A stretch that ends in a fault is bridged if another one begins no later and passes the
fault. If none does, the reads hold a rival path with more support than the contig's own.
"""

import numpy as np

from asmaudit.evidence.reads import LARGE_INDEL, Edits, Mate
from asmaudit.evidence.tracks import BIN, Track, add_range, is_noisy
from asmaudit.jit import kernel

# Reads alone; pairs; and pairs cut only at clips and large indels, which strain variation leaves whole.
READ_VIEW, PAIR_VIEW, GROSS_VIEW = range(3)
STRETCH = np.dtype([("start", "i4"), ("end", "i4"), ("fails_left", "?"), ("fails_right", "?")], align=True)
SHORTEST_STRETCH = 25
PASSING = 8
WIDE_SHARE = 0.28
# A stray's mate would have shown a fault by about this far from the fragment's end.
STRAY_MARGIN = 50


@kernel
def _cut_reads(reads: np.ndarray, edits: Edits, is_shared: np.ndarray, view: int) -> tuple[np.ndarray, np.ndarray]:
    """The stretches, and where each read's begin among them."""
    stretches, firsts = np.empty(len(reads) + len(edits), STRETCH), np.empty(len(reads) + 1, np.int64)
    count = 0
    for row, read in enumerate(reads):
        firsts[row] = count
        start, fails_left = read.start, read.clipped_left
        is_foreign = is_noisy(read.last_edit - read.first_edit, read.end - read.start)
        for edit in range(read.first_edit, read.last_edit):
            if edits[edit, 2] == LARGE_INDEL or (view != GROSS_VIEW and (is_foreign or is_shared[edit])):
                stretch = stretches[count]
                stretch.start, stretch.end, stretch.fails_left, stretch.fails_right = (
                    start,
                    edits[edit, 0],
                    fails_left,
                    True,
                )
                start, fails_left = edits[edit, 0] + edits[edit, 1], True
                count += 1
        stretch = stretches[count]
        stretch.start, stretch.end, stretch.fails_left, stretch.fails_right = (
            start,
            read.end,
            fails_left,
            read.clipped_right,
        )
        count += 1
    firsts[-1] = count
    return stretches[:count], firsts


@kernel
def _join_mates(stretches: np.ndarray, firsts: np.ndarray, reads: np.ndarray) -> None:
    """Mates whose inner ends are sound become one stretch."""
    for row, read in enumerate(reads):
        if read.mate_step and not read.is_reverse:
            left, right = stretches[firsts[row + 1] - 1], stretches[firsts[row + read.mate_step]]
            if not (left.fails_right or right.fails_left) and left.start <= right.start and left.end <= right.end:
                left.end, left.fails_right = right.end, right.fails_right
                right.end = right.start


@kernel
def _fail_strays(stretches: np.ndarray, firsts: np.ndarray, reads: np.ndarray, contig: tuple[int, int]) -> np.ndarray:
    """A copy in which each stray fails where its mate should be, unless that may be off the contig."""
    failed = stretches.copy()
    for row, read in enumerate(reads):
        if read.mate <= Mate.PLACED.value:
            continue
        if read.is_reverse:
            inner = failed[firsts[row]]
            if not inner.fails_left and read.fragment_end - STRAY_MARGIN >= contig[0]:
                inner.start, inner.fails_left = min(inner.start, read.fragment_end + STRAY_MARGIN), True
        else:
            inner = failed[firsts[row + 1] - 1]
            if not inner.fails_right and read.fragment_end + STRAY_MARGIN <= contig[1]:
                inner.end, inner.fails_right = max(inner.end, read.fragment_end - STRAY_MARGIN), True
    return failed


@kernel
def _add_view(tracks: np.ndarray, stretches: np.ndarray, supports: np.ndarray, view: int, unit: int) -> None:
    """`supports` are the stretches as far as they were really seen, and `stretches` as far as their faults."""
    bins, wide = len(tracks) - 1, int(WIDE_SHARE * unit)
    # For each bin, the farthest that a stretch which passes its middle goes to either side.
    leftmost, rightmost = np.full(bins, 2**30, np.int32), np.full(bins, -(2**30), np.int32)
    for support in supports:
        start, end = support.start, support.end
        if end - start >= SHORTEST_STRETCH:
            add_range(tracks, Track.READ_SPAN + view, start + PASSING, end - PASSING, 1)
            add_range(tracks, Track.READ_WIDE + view, start + wide, end - wide, 1)
            last, first = min((end - PASSING + BIN // 2) // BIN, bins) - 1, max((start + PASSING + BIN // 2) // BIN, 0)
            if last >= 0 and first < bins:
                leftmost[last], rightmost[first] = min(leftmost[last], start), max(rightmost[first], end)
    for step in range(1, bins):
        leftmost[bins - 1 - step] = min(leftmost[bins - 1 - step], leftmost[bins - step])
        rightmost[step] = max(rightmost[step], rightmost[step - 1])
    for row in range(bins):
        middle = BIN * row + BIN // 2
        tracks[row, Track.READ_REACH_LEFT + view] = max(middle - leftmost[row], 0)
        tracks[row, Track.READ_REACH_RIGHT + view] = max(rightmost[row] - middle, 0)
    for stretch in stretches:
        start, end = stretch.start, stretch.end
        if end - start < SHORTEST_STRETCH:
            continue
        if stretch.fails_right and 0 <= end < BIN * bins and start + PASSING < leftmost[end // BIN]:
            shared_from = min(leftmost[end // BIN], end)
            add_range(tracks, Track.READ_UNBRIDGED_RIGHT + view, shared_from - BIN, end + BIN, 1)
            add_range(
                tracks, Track.READ_EXCESS + view, shared_from - BIN, end + BIN, 100 * (shared_from - start) // unit
            )
        if stretch.fails_left and 0 < start <= BIN * bins and end - PASSING > rightmost[(start - 1) // BIN]:
            shared_to = max(rightmost[(start - 1) // BIN], start)
            add_range(tracks, Track.READ_UNBRIDGED_LEFT + view, start - BIN, shared_to + BIN, 1)
            add_range(tracks, Track.READ_EXCESS + view, start - BIN, shared_to + BIN, 100 * (end - shared_to) // unit)


@kernel
def add_bridges(
    tracks: np.ndarray,
    reads: np.ndarray,
    edits: Edits,
    is_shared: np.ndarray,
    contig: tuple[int, int],
    read_length: int,
    insert: int,
) -> None:
    """`contig` is its start and end as positions in the window. `insert` is 0 without pairs."""
    stretches, firsts = _cut_reads(reads, edits, is_shared, READ_VIEW)
    _add_view(tracks, stretches, stretches, READ_VIEW, read_length)
    for view in (PAIR_VIEW, GROSS_VIEW):
        if view == GROSS_VIEW:
            stretches, firsts = _cut_reads(reads, edits, is_shared, view)
        _join_mates(stretches, firsts, reads)
        _add_view(tracks, _fail_strays(stretches, firsts, reads, contig), stretches, view, max(insert, read_length))
