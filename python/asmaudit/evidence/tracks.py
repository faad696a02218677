"""Tracks: what the reads show along a window, in bins of five bases. An array of them is (bins + 1, tracks).

They are integer sums, so they do not depend on the order of records.
A name with `left` has a twin with `right`, which it becomes when the contig is turned round.
"""

from enum import IntEnum

import numpy as np

from asmaudit.evidence.consensus import OUTVOTED, VARIANT, Consensus
from asmaudit.evidence.reads import LARGE_INDEL, SMALL_INDEL, Edits, Mate
from asmaudit.jit import kernel

BIN = 5


class Track(IntEnum):
    # Filled over ranges, as differences that `sum_ranges` sums.
    DEPTH = 0
    AMBIGUOUS = 1  # reads of low mapping quality
    NOISY = 2  # reads with many edits
    FRAGMENTS = 3  # mates of well-placed pairs whose fragment spans the bin
    INSERT_SHIFT = 4  # their summed deviation from the library's insert size
    INSERT_SHORT = 5
    INSERT_LONG = 6
    STRAY_RIGHT = 7  # reads whose fragment should span the bin, but whose mate is not there, to their right
    STRAY_LEFT = 8
    MATE_UNMAPPED = 9  # the same strays by cause, in the order of `Mate`
    MATE_ELSEWHERE = 10
    MATE_AT_AN_END = 11
    MATE_TURNED = 12
    MATE_OUTWARD = 13
    MATE_FAR = 14
    # From evidence/bridges.py, each for its three views.
    READ_SPAN, PAIR_SPAN, GROSS_SPAN = 15, 16, 17
    READ_WIDE, PAIR_WIDE, GROSS_WIDE = 18, 19, 20
    READ_UNBRIDGED_RIGHT, PAIR_UNBRIDGED_RIGHT, GROSS_UNBRIDGED_RIGHT = 21, 22, 23
    READ_UNBRIDGED_LEFT, PAIR_UNBRIDGED_LEFT, GROSS_UNBRIDGED_LEFT = 24, 25, 26
    READ_EXCESS, PAIR_EXCESS, GROSS_EXCESS = 27, 28, 29  # by how much the unbridged outreach the rest, in percent
    # The rest are filled bin by bin.
    READ_REACH_RIGHT, PAIR_REACH_RIGHT, GROSS_REACH_RIGHT = 30, 31, 32
    READ_REACH_LEFT, PAIR_REACH_LEFT, GROSS_REACH_LEFT = 33, 34, 35
    CLIP_RIGHT = 36  # at the last aligned base
    CLIP_LEFT = 37  # at the first
    SPLIT = 38  # clips of supplementary alignments
    SMALL_INDEL = 39
    LARGE_INDEL = 40
    EDITS = 41
    SHARED_EDITS = 42
    JUMP_SHORT = 43  # large indels, and clips whose end fits near by, of less than a misassembly's size
    JUMP_LONG = 44
    JUMP_SIZE = 45  # the largest, in bases
    # Counts of bases, not of reads.
    VARIANT = 46
    OUTVOTED = 47
    GAP = 48
    GC = 49
    TANDEM_SHORT = 50  # a short k-mer that is also near by
    TANDEM_LONG = 51
    RECURRING = 52  # a sampled k-mer that the assembly holds more than once


RANGE_TRACKS = Track.READ_REACH_RIGHT.value
FRAGMENT_REACH = 30
SHIFT_UNITS = 8
ODD_SHIFT = 1.5
SHORTEST_MISASSEMBLY = 100


def empty_tracks(bases: int) -> np.ndarray:
    return np.zeros((-(-bases // BIN) + 1, len(Track)), np.int32)


@kernel
def add_range(tracks: np.ndarray, track: int, start: int, end: int, amount: int) -> None:
    """Add to the bins whose middles lie from `start` to before `end`."""
    first, last = max((start + BIN // 2) // BIN, 0), min((end + BIN // 2) // BIN, len(tracks) - 1)
    if first < last:
        tracks[first, track] += amount
        tracks[last, track] -= amount


@kernel
def mark(tracks: np.ndarray, track: int, position: int) -> None:
    if 0 <= position < BIN * (len(tracks) - 1):
        tracks[position // BIN, track] += 1


@kernel
def _mark_jump(tracks: np.ndarray, position: int, size: int) -> None:
    if 0 <= position < BIN * (len(tracks) - 1):
        mark(tracks, Track.JUMP_SHORT + (size >= SHORTEST_MISASSEMBLY), position)
        tracks[position // BIN, Track.JUMP_SIZE.value] = max(tracks[position // BIN, Track.JUMP_SIZE.value], size)


@kernel
def is_noisy(edit_count: int, length: int) -> bool:
    return edit_count >= max(3, length // 50)


@kernel
def add_reads(tracks: np.ndarray, reads: np.ndarray, edits: Edits, consensus: Consensus) -> None:
    for read in reads:
        add_range(tracks, Track.DEPTH.value, read.start, read.end, 1)
        if read.is_ambiguous:
            add_range(tracks, Track.AMBIGUOUS.value, read.start, read.end, 1)
        if is_noisy(read.last_edit - read.first_edit, read.end - read.start):
            add_range(tracks, Track.NOISY.value, read.start, read.end, 1)
        if read.clipped_left:
            mark(tracks, Track.CLIP_LEFT.value if read.is_primary else Track.SPLIT.value, read.start)
        if read.clipped_right:
            mark(tracks, Track.CLIP_RIGHT.value if read.is_primary else Track.SPLIT.value, read.end - 1)
        if read.jump:
            _mark_jump(tracks, read.start if read.clipped_left else read.end - 1, read.jump)
        for edit in range(read.first_edit, read.last_edit):
            position, kind = edits[edit, 0], edits[edit, 2]
            mark(tracks, Track.LARGE_INDEL.value if kind == LARGE_INDEL else Track.EDITS.value, position)
            if kind == SMALL_INDEL:
                mark(tracks, Track.SMALL_INDEL.value, position)
            elif kind == LARGE_INDEL:
                _mark_jump(tracks, position, edits[edit, 3])
            if consensus.is_shared[edit]:
                mark(tracks, Track.SHARED_EDITS.value, position)

        # Each mate speaks for the whole fragment from its own end.
        start, end = (read.fragment_end, read.end) if read.is_reverse else (read.start, read.fragment_end)
        start, end = start + FRAGMENT_REACH, end - FRAGMENT_REACH
        if read.mate == Mate.PLACED.value:
            add_range(tracks, Track.FRAGMENTS.value, start, end, 1)
            add_range(tracks, Track.INSERT_SHIFT.value, start, end, round(SHIFT_UNITS * read.shift))
            if abs(read.shift) > ODD_SHIFT:
                add_range(tracks, Track.INSERT_SHORT + (read.shift > 0), start, end, 1)
        elif read.mate != Mate.NONE.value:
            add_range(tracks, Track.MATE_UNMAPPED + read.mate - Mate.UNMAPPED, start, end, 1)
            add_range(tracks, Track.STRAY_RIGHT + read.is_reverse, start, end, 1)
    for position, call in enumerate(consensus.calls):
        if call >= VARIANT:
            mark(tracks, Track.OUTVOTED.value if call >= OUTVOTED else Track.VARIANT.value, position)


@kernel
def sum_ranges(tracks: np.ndarray) -> None:
    totals = np.zeros(RANGE_TRACKS, np.int32)
    for row in range(len(tracks)):
        for track in range(RANGE_TRACKS):
            totals[track] += tracks[row, track]
            tracks[row, track] = totals[track]
