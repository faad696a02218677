"""Tracks boiled down: totals for each contig, and measures around each place where something looks amiss."""

from typing import Any

import numpy as np

from asmaudit.evidence.tracks import ASSESSED_DEPTH, SPAN_REACH, Track
from asmaudit.jit import kernel

# At most one candidate for each tile. Tiles count from the contig's start, whatever window it is read in.
TILE = 100
REACH = 500
END_MARGIN = 50
SCREEN_THRESHOLD = 0.5
TOTALS = ("depth_sum", "gap_bases", "assessed_bases", "wrong_bases", "variant_bases", "error_free_bases")

_STATISTICS = ("mean", "min", "max")
_REGIONS = {
    "at": (-10, 11),
    "near": (-60, 61),
    "around": (-250, 251),
    "wide": (-REACH, REACH),
    "left": (-150, -10),
    "right": (11, 151),
    "far_left": (-REACH, -100),
    "far_right": (100, REACH),
}
_WANTED = {
    (Track.DEPTH,): "mean.wide mean.at min.near min.around max.near max.around "
    "mean.left mean.right mean.far_left mean.far_right",
    (Track.SPAN, Track.CLEAN_SPAN, Track.WIDE_SPAN, Track.FRAGMENTS, Track.CLEAN_FRAGMENTS): "min.at min.near "
    "min.around mean.near mean.wide",
    (Track.AMBIGUOUS, Track.NOISY, Track.EDITS): "mean.near mean.far_left mean.far_right",
    (Track.INSERT_SHIFT, Track.MATE_UNMAPPED, Track.MATE_ELSEWHERE, Track.MATE_TURNED, Track.MATE_FAR): "mean.at",
    (Track.STRAY_FORWARD, Track.STRAY_REVERSE): "mean.at max.around mean.wide",
    (Track.CLIP_LEFT, Track.CLIP_RIGHT): "max.at max.near max.around mean.near mean.wide",
    (Track.SPLIT, Track.SMALL_INDEL, Track.LARGE_INDEL): "max.near max.around",
    (Track.VARIANT,): "mean.near mean.left mean.right mean.far_left mean.far_right",
    (Track.WRONG_BASE, Track.GAP): "mean.near mean.wide",
}
_MEASURES: list[tuple[Any, ...]] = [
    (track, *word.split(".")) for tracks, words in _WANTED.items() for track in tracks for word in words.split()
]
MEASURE_NAMES = tuple(f"{track.name.lower()}.{statistic}.{region}" for track, statistic, region in _MEASURES)
_PLAN = np.array([(track, _STATISTICS.index(statistic), *_REGIONS[region]) for track, statistic, region in _MEASURES])


@kernel
def total_tracks(tracks: np.ndarray, start: int, end: int, contig_start: int, contig_end: int) -> np.ndarray:
    """TOTALS over `start` to `end`. All four are positions in `tracks`."""
    totals = np.zeros(len(TOTALS), np.int64)
    for position in range(start, end):
        if tracks[Track.GAP.value, position]:
            totals[1] += 1
            continue
        depth, is_wrong = tracks[Track.DEPTH.value, position], tracks[Track.WRONG_BASE.value, position]
        totals[0] += depth
        if depth >= ASSESSED_DEPTH:
            at_end = position < contig_start + SPAN_REACH or position >= contig_end - SPAN_REACH
            totals[2] += 1
            totals[3] += is_wrong
            totals[4] += tracks[Track.VARIANT.value, position]
            totals[5] += not is_wrong and (at_end or tracks[Track.SPAN.value, position] > 0)
    return totals


@kernel
def _suspicion(tracks: np.ndarray, position: int, usual_depth: float) -> float:
    """A cheap screen, meant only to lose no true breakpoint and to point at its base."""
    broken = 0
    for track in (Track.CLIP_LEFT.value, Track.CLIP_RIGHT.value, Track.SPLIT.value, Track.LARGE_INDEL.value):
        broken += tracks[track, position]
    strays = tracks[Track.STRAY_FORWARD.value, position] + tracks[Track.STRAY_REVERSE.value, position]
    spanning = tracks[Track.SPAN.value, position] + tracks[Track.CLEAN_SPAN.value, position]
    return float(
        min(4 * broken / (usual_depth + 2), 1.5)
        + 2 * strays / (strays + tracks[Track.FRAGMENTS.value, position] + 2)
        + max(0.0, 1 - spanning / (1.4 * usual_depth + 1))
    )


@kernel
def find_candidates(tracks: np.ndarray, start: int, end: int, contig_start: int, contig_end: int) -> np.ndarray:
    """The most suspect position of each tile that has one. `start` is the first position of a tile."""
    size = tracks.shape[1] - 1
    depth = tracks[Track.DEPTH.value]
    candidates = np.empty((end - start) // TILE + 1, np.int64)
    count = 0
    for tile in range(start, end, TILE):
        usual_depth = depth[max(tile + TILE - REACH, 0) : min(tile + REACH, size)].mean()
        best, best_position = SCREEN_THRESHOLD, -1
        for position in range(max(tile, contig_start + END_MARGIN), min(tile + TILE, contig_end - END_MARGIN)):
            suspicion = _suspicion(tracks, position, usual_depth)
            if suspicion > best:
                best, best_position = suspicion, position
        if best_position >= 0 and usual_depth > 0:
            candidates[count] = best_position
            count += 1
    return candidates[:count]


@kernel
def measure(tracks: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """MEASURE_NAMES for each position; NaN where the region lies off the contig."""
    values = np.full((len(positions), len(_PLAN)), np.nan, np.float32)
    for row, position in enumerate(positions):
        for column in range(len(_PLAN)):
            track, statistic, low, high = _PLAN[column]
            region = tracks[track, max(position + low, 0) : max(min(position + high, tracks.shape[1] - 1), 0)]
            if len(region) == 0:
                continue
            total, least, most = 0, region[0], region[0]
            for index in range(len(region)):
                total += region[index]
                least, most = min(least, region[index]), max(most, region[index])
            values[row, column] = total / len(region) if statistic == 0 else least if statistic == 1 else most
    return values
