"""REAPR's tests of each base, and the regions in which they fail."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel
from asmaudit.score.evaldna.fcd import FAILING_SHARE
from asmaudit.score.evaldna.pileup import CLIPPED, IMPROPER, STRAY_SIGNS, Note


class Check(IntEnum):
    """The numbers before these are for strays."""

    CLIP = CLIPPED
    FRAGMENT_DEPTH = CLIP + 1
    FCD = CLIP + 2
    REPEAT = CLIP + 3
    READ_DEPTH = CLIP + 4
    LOW_SCORE = CLIP + 5


class Limits(NamedTuple):
    """`repeat_depths` is the inner depth, for each percentage of GC, above which a base is in a collapsed repeat."""

    fcd_cutoff: int
    fcd_window: int
    least_depth: int
    repeat_depths: np.ndarray


@kernel
def trailing_gc(codes: Codes, window: int) -> np.ndarray:
    """The percentage of G and C in the `window` bases that end at each position."""
    percentages, strong = np.empty(len(codes), np.uint8), 0
    for position, base in enumerate(codes):
        strong += (base == 1) | (base == 2)
        if position >= window:
            strong -= (codes[position - window] == 1) | (codes[position - window] == 2)
        percentages[position] = int(100 * strong / min(position + 1, window))
    return percentages


@kernel
def check_bases(notes: np.ndarray, codes: Codes, gc: np.ndarray, limits: Limits) -> tuple[np.ndarray, np.ndarray]:
    """For each base, a bit for each check that it fails, and whether it is error-free."""
    failed, is_error_free = np.empty(len(notes), np.int16), np.empty(len(notes), np.bool_)
    least_on_strand = max(limits.least_depth // 2, 1)
    for position in range(len(notes)):
        signs, inner = notes[position, Note.SIGNS.value], notes[position, Note.INNER_DEPTH.value]
        forward, reverse = notes[position, Note.FORWARD_DEPTH.value], notes[position, Note.REVERSE_DEPTH.value]
        is_base, is_odd = codes[position] != UNKNOWN, notes[position, Note.FCD.value] > limits.fcd_cutoff
        is_repeat = is_base & (inner > limits.repeat_depths[gc[position]])
        half_points = 2 * (is_odd + is_repeat + (signs >> CLIPPED & 1)) + (signs >> IMPROPER & 1)
        half_points += (signs >> IMPROPER + 1 & 1) + (forward < least_on_strand) + (reverse < least_on_strand)
        is_error_free[position] = is_base & (half_points == 0)
        failed[position] = (
            signs & (2 << CLIPPED) - 1
            | (inner == 0) << Check.FRAGMENT_DEPTH.value
            | is_odd << Check.FCD.value
            | is_repeat << Check.REPEAT.value
            | (forward + reverse < limits.least_depth) << Check.READ_DEPTH.value
            | (is_base & (half_points > 6)) << Check.LOW_SCORE.value
        )
    return failed, is_error_free


def check_windows(limits: Limits) -> np.ndarray:
    """For each check, a window's length and the share of it that must fail."""
    own = {Check.CLIP: (1, 1), Check.FRAGMENT_DEPTH: (1, 1), Check.FCD: (limits.fcd_window, FAILING_SHARE)}
    own |= {Check.REPEAT: (100, 0.95), Check.READ_DEPTH: (100, FAILING_SHARE), Check.LOW_SCORE: (10, FAILING_SHARE)}
    return np.array([*[(100, FAILING_SHARE)] * STRAY_SIGNS, *(own[check] for check in Check)], float)


@kernel
def failing_regions(failed: np.ndarray, starts: int, windows: np.ndarray) -> list[tuple[int, int, int]]:
    """(check, first, last) for each run of windows that fail. Only windows that begin before `starts` count."""
    regions = [(0, 0, 0) for _ in range(0)]
    suspects = np.flatnonzero(failed)
    for check in range(len(windows)):
        size, share = int(windows[check, 0]), windows[check, 1]
        places, past = suspects[failed[suspects] >> check & 1 == 1], 0
        for index, first in enumerate(places):
            while past < len(places) and places[past] < first + size:
                past += 1
            last = places[past - 1]
            if first < starts and last == first + size - 1 and past - index >= share * size:
                if regions and regions[-1][0] == check and first <= regions[-1][2] + 1:
                    regions[-1] = (check, regions[-1][1], last)
                else:
                    regions.append((check, first, last))
    return regions
