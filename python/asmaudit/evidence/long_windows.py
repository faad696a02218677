"""Measures around each place where several long reads break off or jump.

A name with `left` has a twin with `right`, which it becomes when the contig is turned round.
"""

import numpy as np

from asmaudit.evidence.consensus import VARIANT, Consensus
from asmaudit.evidence.long_reads import LEFT, RIGHT, LongReads
from asmaudit.evidence.splits import Onward
from asmaudit.evidence.tracks import SHORTEST_MISASSEMBLY
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel

TILE = 250
NEAR, AROUND, WIDE = 50, 300, 1500
# A read spans a place if it lies this far to either side. Only the longer reaches pass a repeat that caused a join.
REACHES = (100, 500, 2000, 5000)
_SIDED = (
    *("clips.near", "clips.around", "clips.wide", "ambiguous_clips", "long_clips", "anchor.bases", "unbridged"),
    *(f"onward_{kind.name.lower()}" for kind in Onward),
    *("reaching.2000", "reaching.5000", "farthest.bases", "depth.around", "depth.wide"),
    *("edits.rate", "variants.sites", "to_end.bases"),
)
_FOLLOWED = ("passers_broken", "wall", "wall_passed", "wall.bases", "wall_jump.bases", "clipped_twice")
_SHARED = (
    *(f"spanning.{reach}" for reach in REACHES),
    *("ambiguous_spanning", "gains", "losses", "long_jumps", "jumps.near", "jumps.wide"),
    *("jump_mean.bases", "jump_spread.bases", "gap.sites", "depth.at"),
)
LONG_MEASURE_NAMES = (*(f"{side}_{name}" for side in ("left", "right") for name in _SIDED + _FOLLOWED), *_SHARED)
_MEASURES, _ONWARD_KINDS = len(LONG_MEASURE_NAMES), len(Onward)
_FIRST_FOLLOWED, _PER_SIDE = len(_SIDED), len(_SIDED + _FOLLOWED)


@kernel
def count_spanning(pieces: np.ndarray, positions: np.ndarray, reach: int, contig: tuple[int, int]) -> np.ndarray:
    """For each of the sorted positions. Near a contig's end, a piece need only go as far as that."""
    changes = np.zeros(len(positions) + 1, np.int32)
    for piece in pieces:
        start, end = piece.edge[LEFT], piece.edge[RIGHT]
        first = np.searchsorted(positions, start + (NEAR if start <= contig[0] + NEAR else reach))
        past = np.searchsorted(positions, end - (NEAR if end >= contig[1] - NEAR else reach), side="right")
        if first < past:
            changes[first] += 1
            changes[past] -= 1
    return changes.cumsum()[:-1]


@kernel
def find_long_candidates(pieces: np.ndarray, start: int, end: int) -> np.ndarray:
    """In each tile, the fault that most others lie near, if any lies around it."""
    faults = np.sort(
        np.array(
            [piece.edge[side] for piece in pieces for side in (LEFT, RIGHT) if piece.clip[side] or piece.jump[side]]
        )
    )
    tiles = -(-(end - start) // TILE)
    best, most = np.zeros(tiles, np.int64), np.zeros(tiles, np.int64)
    for fault in faults[(faults >= start) & (faults < end)]:
        near = np.searchsorted(faults, fault + NEAR, side="right") - np.searchsorted(faults, fault - NEAR)
        around = np.searchsorted(faults, fault + AROUND, side="right") - np.searchsorted(faults, fault - AROUND)
        tile = (fault - start) // TILE
        if around > 1 and near > most[tile]:
            best[tile], most[tile] = fault, near
    return best[most > 0]


@kernel
def _measure_side(
    values: np.ndarray, reads: LongReads, consensus: Consensus, at: int, side: int, contig: tuple[int, int]
) -> None:
    """_SIDED, of the reads that break off towards `side`, and of the sequence there."""
    sign, farthest, behind, anchors = 2 * side - 1, 0, 0, 0.0
    for piece in reads.pieces:
        ahead, back = sign * (piece.edge[side] - at), sign * (at - piece.edge[1 - side])
        if min(ahead, back) >= REACHES[0]:
            values[7 + _ONWARD_KINDS] += ahead >= REACHES[2]
            values[8 + _ONWARD_KINDS] += ahead >= REACHES[3]
            farthest, behind = max(farthest, ahead), max(behind, back)
    for piece in reads.pieces:
        distance, anchor = abs(piece.edge[side] - at), sign * (at - piece.edge[1 - side])
        if piece.clip[side] and distance <= WIDE:
            values[0] += distance <= NEAR
            values[2] += 1
            if distance <= AROUND:
                values[1] += 1
                values[3] += piece.is_ambiguous
                values[4] += piece.clip[side] >= WIDE
                # No read that passes the place began as early as this one.
                values[6] += anchor > behind
                values[7 + piece.onward[side]] += 1
                anchors += anchor
    values[5] = anchors / max(values[1], 1)
    size = len(consensus.calls)
    first, past = max(at + min(sign * WIDE, 0), 0), min(at + max(sign * WIDE, 0), size)
    rest = values[9 + _ONWARD_KINDS :]
    rest[0] = farthest
    rest[1], rest[2] = [consensus.depth[min(max(at + sign * step, 0), size - 1)] for step in (AROUND, WIDE)]
    rest[3] = reads.alleles[first:past].sum() / max(consensus.depth[first:past].sum(), 1)
    rest[4] = (consensus.calls[first:past] >= VARIANT).sum()
    rest[5] = min(sign * (contig[side] - at), REACHES[-1])


@kernel
def _follow_reads(values: np.ndarray, pieces: np.ndarray, at: int, side: int) -> None:
    """_FOLLOWED, towards `side`. A wall is where the reads that pass `at` break off together, with fewest going on.

    Reads pass either end of a repeat at which a contig was misjoined, but those that pass one break at the other.
    """
    sign, passers = 2 * side - 1, 0
    reaches, is_broken, jumps = np.empty(len(pieces), np.int64), np.empty(len(pieces), np.bool_), np.empty(len(pieces))
    for piece in pieces:
        ahead, back = sign * (piece.edge[side] - at), sign * (at - piece.edge[1 - side])
        is_faulty = piece.clip[side] > 0 or abs(piece.jump[side]) >= SHORTEST_MISASSEMBLY
        if is_faulty and abs(ahead) <= AROUND:
            values[5] += piece.clip[1 - side] > 0 or piece.jump[1 - side] != 0
        elif min(ahead, back) >= AROUND:
            reaches[passers], is_broken[passers], jumps[passers] = ahead, is_faulty, abs(piece.jump[side])
            passers += 1
    reaches, is_broken = reaches[:passers], is_broken[:passers]
    ends, breaks, best = np.sort(reaches), np.sort(reaches[is_broken]), 0.0
    for passer in np.flatnonzero(is_broken):
        reach = reaches[passer]
        wall = np.searchsorted(breaks, reach + AROUND, side="right") - np.searchsorted(breaks, reach - AROUND)
        passed = passers - np.searchsorted(ends, reach + AROUND, side="right")
        if wall / (wall + passed + 2) > best:
            best = wall / (wall + passed + 2)
            values[1], values[2], values[3], values[4] = wall, passed, reach, jumps[passer]
    values[0] = len(breaks)


@kernel
def _measure_jumps(values: np.ndarray, pieces: np.ndarray, at: int) -> None:
    """From `ambiguous_spanning` to `jump_spread.bases`."""
    total = squares = 0.0
    for piece in pieces:
        values[0] += piece.is_ambiguous and piece.edge[LEFT] + REACHES[0] <= at <= piece.edge[RIGHT] - REACHES[0]
        size, start = piece.jump[RIGHT], piece.edge[RIGHT]
        # A loss reaches from its start to its end, and a gain lies at a point.
        distance = min(abs(at - start), abs(at - start + min(size, 0)))
        if size and distance <= WIDE:
            values[4] += distance <= NEAR
            values[5] += 1
            if distance <= AROUND:
                values[1 + (size < 0)] += 1
                values[3] += abs(size) >= SHORTEST_MISASSEMBLY
                total, squares = total + abs(size), squares + float(size) ** 2
    count = max(values[1] + values[2], 1)
    values[6], values[7] = total / count, np.sqrt(max(squares / count - (total / count) ** 2, 0))


@kernel
def measure_long(
    reads: LongReads, consensus: Consensus, codes: Codes, candidates: np.ndarray, contig: tuple[int, int]
) -> np.ndarray:
    """LONG_MEASURE_NAMES for each candidate. `contig` is its start and end, as positions in the window."""
    values = np.zeros((len(candidates), _MEASURES), np.float32)
    for number, reach in enumerate(REACHES):
        values[:, 2 * _PER_SIDE + number] = count_spanning(reads.pieces, candidates, reach, contig)
    for row, at in enumerate(candidates):
        for side in (LEFT, RIGHT):
            _measure_side(values[row, side * _PER_SIDE :], reads, consensus, at, side, contig)
            _follow_reads(values[row, side * _PER_SIDE + _FIRST_FOLLOWED :], reads.pieces, at, side)
        _measure_jumps(values[row, 2 * _PER_SIDE + len(REACHES) :], reads.pieces, at)
        values[row, -2] = (codes[max(at - AROUND, 0) : at + AROUND] == UNKNOWN).sum()
        values[row, -1] = consensus.depth[at]
    return values
