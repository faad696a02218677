"""Tracks boiled down to measures around each place where something looks amiss."""

from typing import Any

import numpy as np

from asmaudit.evidence.tracks import BIN, SHIFT_UNITS, Track
from asmaudit.jit import kernel

# At most one candidate for each tile. Tiles count from the contig's start, whatever window it is read in.
TILE = 100
REACH = 500
END_MARGIN = 50
SCREEN_THRESHOLD = 0.8

_STATISTICS = ("mean", "min", "max")
# The bins around a candidate fall into seven slabs with these edges, and each region is a run of slabs.
_EDGES = np.array([-REACH // BIN, -50, -12, -2, 3, 13, 51, REACH // BIN + 1])
_REGIONS = {
    "at": (3, 4),
    "near": (2, 5),
    "around": (1, 6),
    "wide": (0, 7),
    "left": (1, 3),
    "right": (4, 6),
    "far_left": (0, 2),
    "far_right": (5, 7),
}


def _viewed(*names: str) -> tuple[Track, ...]:
    return tuple(Track[f"{view}_{name}"] for name in names for view in ("READ", "PAIR", "GROSS"))


_WANTED = {
    (
        Track.DEPTH,
    ): "mean.wide mean.around mean.near mean.at min.near min.around max.near max.around mean.left mean.right "
    "mean.far_left mean.far_right",
    (Track.FRAGMENTS,): "mean.at min.near min.around mean.wide",
    _viewed("SPAN"): "min.at min.near min.around mean.wide mean.far_left mean.far_right",
    _viewed("WIDE"): "min.at min.near mean.near min.around mean.wide",
    _viewed("REACH_LEFT", "REACH_RIGHT"): "min.at min.near min.around mean.wide",
    _viewed("UNBRIDGED_LEFT", "UNBRIDGED_RIGHT"): "max.at max.near max.around mean.around mean.wide",
    _viewed("EXCESS"): "max.at max.near max.around",
    (Track.AMBIGUOUS, Track.NOISY, Track.EDITS, Track.SHARED_EDITS): "mean.near mean.far_left mean.far_right",
    (Track.INSERT_SHIFT,): "mean.at min.around max.around",
    (Track.INSERT_SHORT, Track.INSERT_LONG): "mean.at",
    tuple(track for track in Track if track.name.startswith("MATE_")): "mean.at max.around",
    (Track.STRAY_LEFT, Track.STRAY_RIGHT): "mean.at max.around mean.far_left mean.far_right",
    (Track.CLIP_LEFT, Track.CLIP_RIGHT): "max.at max.near mean.near max.left max.right mean.wide",
    (Track.SPLIT, Track.SMALL_INDEL, Track.LARGE_INDEL): "max.near max.around",
    (Track.TANDEM_SHORT, Track.TANDEM_LONG): "mean.near mean.around",
    (Track.JUMP_SHORT, Track.JUMP_LONG): "mean.near mean.around",
    (Track.JUMP_SIZE,): "max.near max.around",
    (Track.VARIANT, Track.RECURRING): "mean.near mean.left mean.right mean.far_left mean.far_right",
    (Track.OUTVOTED, Track.GAP): "mean.near mean.wide",
    (Track.GC,): "mean.near mean.far_left mean.far_right",
}
_MEASURES: list[tuple[Any, ...]] = [
    (track, *word.split(".")) for tracks, words in _WANTED.items() for track in tracks for word in words.split()
]
MEASURE_NAMES = tuple(f"{track.name.lower()}.{statistic}.{region}" for track, statistic, region in _MEASURES)
_PLAN = np.array([(track, _STATISTICS.index(statistic), *_REGIONS[region]) for track, statistic, region in _MEASURES])
_TRACKS = len(Track)


@kernel
def _suspicion(here: np.ndarray, usual_depth: float) -> float:
    """A cheap screen, meant only to lose no true breakpoint and to point at its base."""
    broken = here[Track.CLIP_LEFT.value] + here[Track.CLIP_RIGHT.value]
    broken += here[Track.SPLIT.value] + here[Track.LARGE_INDEL.value]
    strays, fragments = here[Track.STRAY_LEFT.value] + here[Track.STRAY_RIGHT.value], here[Track.FRAGMENTS.value]
    unbridged = 0
    for track in range(Track.READ_UNBRIDGED_RIGHT.value, Track.GROSS_UNBRIDGED_LEFT + 1):
        unbridged += here[track]
    spanning = here[Track.READ_SPAN.value] + 2 * here[Track.READ_WIDE.value]
    shift = abs(here[Track.INSERT_SHIFT.value]) / (SHIFT_UNITS * (fragments + 4))
    return float(
        min(4 * broken / (usual_depth + 2), 1.5)
        + 1.5 * strays / (strays + fragments + 2)
        + max(0.0, 1 - spanning / (1.4 * usual_depth + 1))
        + unbridged / (unbridged + 1 + 0.2 * usual_depth)
        + max(0.0, shift - 0.4)
        + 0.5 * (here[Track.GAP.value] > 0)
    )


@kernel
def find_candidates(tracks: np.ndarray, bounds: tuple[int, int, int, int]) -> np.ndarray:
    """The most suspect bin of each tile that has one. `bounds` is the window's start and end, then the contig's."""
    start, end, contig_start, contig_end = bounds
    bins, tile_bins = len(tracks) - 1, TILE // BIN
    depth_sums = np.zeros(bins + 1, np.int64)
    for row in range(bins):
        depth_sums[row + 1] = depth_sums[row] + tracks[row, Track.DEPTH.value]
    candidates = np.empty((end - start) // TILE + 1, np.int64)
    count = 0
    for tile in range(start // BIN, -(-end // BIN), tile_bins):
        low, high = max(tile + tile_bins - REACH // BIN, 0), min(tile + REACH // BIN, bins)
        usual_depth = (depth_sums[high] - depth_sums[low]) / (high - low)
        best, best_row = SCREEN_THRESHOLD, -1
        first, last = (contig_start + END_MARGIN) // BIN, (contig_end - END_MARGIN) // BIN
        for row in range(max(tile, first), min(tile + tile_bins, last)):
            suspicion = _suspicion(tracks[row], usual_depth)
            if suspicion > best:
                best, best_row = suspicion, row
        if best_row >= 0 and usual_depth > 0:
            candidates[count] = best_row
            count += 1
    return candidates[:count]


@kernel
def measure(tracks: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """MEASURE_NAMES for each candidate bin; NaN where the region lies off the contig."""
    values = np.full((len(candidates), len(_PLAN)), np.nan, np.float32)
    slabs = len(_EDGES) - 1
    sums, least, most = np.empty((3, slabs, _TRACKS), np.int32)
    for number, candidate in enumerate(candidates):
        edges = np.minimum(np.maximum(candidate + _EDGES, 0), len(tracks) - 1)
        sums[:], least[:], most[:] = 0, 2**30, -(2**30)
        for slab in range(slabs):
            for row in range(edges[slab], edges[slab + 1]):
                for track in range(_TRACKS):
                    value = tracks[row, track]
                    sums[slab, track] += value
                    least[slab, track], most[slab, track] = (
                        min(least[slab, track], value),
                        max(most[slab, track], value),
                    )
        for column in range(len(_PLAN)):
            track, statistic, first, last = _PLAN[column, 0], _PLAN[column, 1], _PLAN[column, 2], _PLAN[column, 3]
            if edges[last] > edges[first]:
                total, low, high = 0, 2**30, -(2**30)
                for slab in range(first, last):
                    total, low, high = (
                        total + sums[slab, track],
                        min(low, least[slab, track]),
                        max(high, most[slab, track]),
                    )
                mean = total / (edges[last] - edges[first])
                values[number, column] = mean if statistic == 0 else low if statistic == 1 else high
    return values
