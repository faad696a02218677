"""The fragment coverage distribution (FCD): how far the fragments over a base are from the shape that they should have.

Of the fragments over a base, the share that also cover one k bases away should fall in a straight line, to none at
the usual insert size. The error is the area between that triangle and what is seen, here in hundredths.
"""

import numpy as np

from asmaudit.jit import kernel, summing_kernel
from asmaudit.score.evaldna.inserts import Inserts

NO_FRAGMENTS = -1
LARGEST_ERROR = 500
WINDOW_STEP, MOST_WINDOWS = 100, 100_000
FAILING_SHARE = 0.8


def error_window(inserts: Inserts) -> int:
    return inserts.usual // 2 if inserts.usual > 1000 else inserts.usual


@kernel
def _shape_near_gap(shape: np.ndarray, usual: int, first: int, last: int) -> int:
    """Fill `shape`, whose middle is the base, for a gap from `first` to `last` bases off. Returns its denominator."""
    reach, side = len(shape) // 2, 1
    if last < 0:
        first, last, side = -last, -first, -1
    if first > 0:
        last = min(last, usual)
    width = usual - (last - first)
    for index in range(len(shape)):
        offset = side * (index - reach)
        if first <= 0:
            shape[index] = min(max(min(offset - last + usual, first + usual - offset) * np.sign(width), 0), abs(width))
        else:
            along = offset if offset > 0 else offset + usual
            outside_gap = along - min(max(along - first, 0), last - first)
            shape[index] = (width - outside_gap if offset > 0 else outside_gap) * (abs(offset) < usual)
    return max(abs(width), 1)


@kernel
def _nearest_gap(gaps: np.ndarray, position: int, usual: int) -> int:
    """Its row in `gaps` (first and last base), or -1 if none is near or two are equally so."""
    after = int(np.searchsorted(gaps[:, 1], position))
    ahead = max(gaps[after, 0] - position, 0) if after < len(gaps) else usual
    behind = position - gaps[after - 1, 1] if after else usual
    if ahead == behind or min(ahead, behind) >= usual - 1:
        return -1
    return after if ahead < behind else after - 1


@summing_kernel
def _area(shape: np.ndarray, counts: np.ndarray, extra: int, fragments: int, denominator: int) -> int:
    """Whole numbers, held as floats because that is six times as fast."""
    total, added = np.float32(0), np.float32(extra * denominator)
    height, scale = np.float32(fragments), np.float32(denominator)
    for index in range(len(shape)):
        total += abs(shape[index] * height - (counts[index] * scale + added))
    return int(total)


@kernel
def _add(counts: np.ndarray, amount: int) -> None:
    for index in range(len(counts)):
        counts[index] += np.float32(amount)


@kernel
def fcd_errors(fragments: np.ndarray, gaps: np.ndarray, start: int, end: int, inserts: Inserts) -> np.ndarray:
    """For each base from `start` to before `end`. A fragment (a, b) covers those after a, up to and including b.

    Fragments are in order of a. Positions must leave twice the longest insert free before `start`.
    """
    usual, reach, step = inserts.usual, inserts.longest - 2, -(-inserts.usual // 1000)
    plain = np.maximum(usual - np.abs(np.arange(-reach, reach + 1)), 0).astype(np.float32)
    bent, errors = plain.copy(), np.empty(end - start, np.int16)
    # Of the fragments over the current base, how many begin before each position, and how many end after it.
    begun, unended = np.zeros((2, end + 2 * inserts.longest), np.float32)
    by_end = fragments[np.argsort(fragments[:, 1])]
    opened = closed = 0
    error = NO_FRAGMENTS
    for position in range(start - inserts.longest - step, end):
        while opened < len(fragments) and fragments[opened, 0] < position:
            _add(begun[fragments[opened, 0] + 1 : fragments[opened, 1]], 1)
            _add(unended[fragments[opened, 0] + 1 : fragments[opened, 1]], 1)
            opened += 1
        while closed < len(by_end) and by_end[closed, 1] < position:
            _add(begun[by_end[closed, 0] + 1 : by_end[closed, 1]], -1)
            closed += 1
        if position > start - step and (position - start) % step == 0:
            error, count, ending = NO_FRAGMENTS, opened - closed, 0
            if count:
                # REAPR counts a fragment that ends here as if it went on for ever.
                while closed + ending < len(by_end) and by_end[closed + ending, 1] == position:
                    ending += 1
                shape, scale, gap = plain, usual, _nearest_gap(gaps, position, usual) if len(gaps) else -1
                if gap >= 0:
                    shape = bent
                    scale = _shape_near_gap(bent, usual, gaps[gap, 0] - position, gaps[gap, 1] - position)
                area = _area(shape[:reach], begun[position - reach : position], 0, count, scale)
                area += _area(shape[reach + 1 :], unended[position + 1 : position + reach + 1], ending, count, scale)
                error = min(-(-100 * area // (count * scale * usual)), LARGEST_ERROR)
        if position >= start:
            errors[position - start] = error
    return errors


@kernel
def add_windows(histogram: np.ndarray, errors: np.ndarray, window: int) -> None:
    """Count sliding windows by their errors' 80th percentile, in fiftieths, until there are MOST_WINDOWS."""
    wanted, run = MOST_WINDOWS - histogram.sum(), 0
    counts = np.zeros(len(histogram), np.int64)
    for position, error in enumerate(errors):
        if error == NO_FRAGMENTS:
            run, counts[:] = 0, 0
            continue
        run += 1
        counts[max(error - 1, 0) // 2] += 1
        if run > window:
            counts[max(errors[position - window] - 1, 0) // 2] -= 1
        if wanted and run > window and (run - window) % WINDOW_STEP == 0:
            histogram[np.searchsorted(counts.cumsum(), int(FAILING_SHARE * window), side="right")] += 1
            wanted -= 1


def error_cutoff(histogram: np.ndarray) -> int:
    """Where the share of windows that would fail stops falling steeply."""
    failing = histogram.sum() - histogram.cumsum()
    slope = failing[2:] - failing[:-2]
    bend = slope[2:] - slope[:-2]
    steepest = int(slope.argmin())
    is_knee = (slope[:-2] < -0.05 * np.abs(slope).max()) & (bend > 0.05 * np.abs(bend).max())
    last_knee = np.flatnonzero(is_knee).max(initial=0)
    return int(2 * last_knee + 5 if last_knee > steepest else 2 * steepest + 3)
