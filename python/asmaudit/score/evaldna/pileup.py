"""What REAPR notes of each base, from one window's alignment records. Its quirks are kept, to give its numbers."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from asmaudit.evidence import htslib
from asmaudit.jit import kernel
from asmaudit.score.evaldna.fcd import fcd_errors
from asmaudit.score.evaldna.inserts import Inserts, is_inward, is_orphan


class Note(IntEnum):
    FCD = 0
    FORWARD_DEPTH = 1
    REVERSE_DEPTH = 2
    INNER_DEPTH = 3  # of the unread middles of proper fragments
    SIGNS = 4


# The first bits of SIGNS say that most reads of a strand are orphans, of a bad size, or badly turned.
STRAY_SIGNS = 6
CLIPPED, IMPROPER = STRAY_SIGNS, STRAY_SIGNS + 1
PROPER_SHARE = 0.66
NOTES = len(Note)
# Columns of counts: a class of read on each strand, clips on each side and strand, and two more.
_ORPHAN, _BAD_SIZE, _BAD_TURN, _PROPER, _LEFT_CLIP, _RIGHT_CLIP = range(0, 12, 2)
_INNER, _PROPER_STARTS = 12, 13
_LARGEST_NOTE = 2**15 - 1


class Pileup(NamedTuple):
    """`strays` has the start, end, mate's sequence and mate's start of reads whose mate lies far off.

    `depth_sums` has the number of bases with proper reads, their summed depth, and its summed square.
    """

    notes: np.ndarray
    strays: np.ndarray
    depth_sums: np.ndarray


@kernel
def _cover(changes: np.ndarray, column: int, first: int, last: int) -> None:
    first, last = max(first, 0), min(last, len(changes) - 2)
    if first <= last:
        changes[first, column] += 1
        changes[last + 1, column] -= 1


@kernel
def _with_room(rows: np.ndarray, used: int) -> np.ndarray:
    return np.concatenate((rows, rows)) if used == len(rows) else rows


@kernel
def _notes_from(changes: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    notes, here = np.empty((len(errors), NOTES), np.int16), np.zeros(changes.shape[1], np.int32)
    bases = total = squares = 0
    for position in range(len(errors)):
        for column in range(len(here)):
            here[column] += changes[position, column]
        signs, left_clipped, right_clipped = 0, True, True
        for strand in range(2):
            depth = (
                here[_ORPHAN + strand] + here[_BAD_SIZE + strand] + here[_BAD_TURN + strand] + here[_PROPER + strand]
            )
            notes[position, Note.FORWARD_DEPTH + strand] = min(depth, _LARGEST_NOTE)
            for column in range(strand, STRAY_SIGNS, 2):
                signs |= (2 * here[column] > depth) << column
            signs |= (here[_PROPER + strand] < PROPER_SHARE * max(depth, 1)) << IMPROPER + strand
            left_clipped &= 2 * here[_LEFT_CLIP + strand] >= max(depth, 1)
            right_clipped &= 2 * here[_RIGHT_CLIP + strand] >= max(depth, 1)
        notes[position, Note.SIGNS.value] = signs | (left_clipped or right_clipped) << CLIPPED
        notes[position, Note.INNER_DEPTH.value] = min(here[_INNER], _LARGEST_NOTE)
        notes[position, Note.FCD.value] = errors[position]
        proper = here[_PROPER] + here[_PROPER + 1] - here[_PROPER_STARTS]
        bases, total, squares = bases + (proper > 0), total + proper, squares + proper * proper
    return notes, np.array([bases, total, squares], np.float64)


@kernel
def pile_up(query: htslib.Query, start: int, end: int, gaps: np.ndarray, inserts: Inserts) -> Pileup:
    """`query` must begin the longest insert before `start`."""
    changes = np.zeros((end - start + 1, _PROPER_STARTS + 1), np.int32)
    fragments, strays = np.empty((1024, 2), np.int64), np.empty((64, 4), np.int64)
    fragment_count = stray_count = 0
    origin = start - 3 * inserts.longest
    while htslib.advance(query):
        record, cigar = htslib.current(query), htslib.payload(query)[0]
        if record.flag & (htslib.UNMAPPED | htslib.DUPLICATE) or not len(cigar):
            continue
        first, past, strand = (
            record.pos - start,
            htslib.alignment_end(query) - start,
            int(record.flag & htslib.REVERSE != 0),
        )
        if is_orphan(record):
            kind = _ORPHAN
        elif not is_inward(record):
            kind = _BAD_TURN
        else:
            kind = _PROPER if inserts.shortest <= abs(record.isize) <= inserts.longest else _BAD_SIZE
        _cover(changes, kind + strand, first, past + 1)
        if cigar[0] & 15 == htslib.SOFT_CLIP:
            _cover(changes, _LEFT_CLIP + strand, first, first)
        if cigar[-1] & 15 == htslib.SOFT_CLIP:
            _cover(changes, _RIGHT_CLIP + strand, past + 1, past + 1)
        if kind == _PROPER:
            _cover(changes, _PROPER_STARTS, first, first)
            if record.isize >= 0 and first + record.isize > 0:
                if record.mpos - start - past > 2:
                    _cover(changes, _INNER, past + 1, record.mpos - start - 1)
                fragments = _with_room(fragments, fragment_count)
                fragments[fragment_count] = record.pos - origin, record.pos + record.isize - 1 - origin
                fragment_count += 1
        is_elsewhere = record.flag & (htslib.PAIRED | htslib.MATE_UNMAPPED) == htslib.PAIRED and kind == _ORPHAN
        if (kind == _BAD_SIZE or is_elsewhere) and start <= record.pos < end:
            strays = _with_room(strays, stray_count)
            strays[stray_count] = record.pos, start + past, np.int64(record.mtid), record.mpos
            stray_count += 1
    errors = fcd_errors(fragments[:fragment_count], gaps - origin, start - origin, end - origin, inserts)
    notes, depth_sums = _notes_from(changes, errors)
    return Pileup(notes, strays[:stray_count].copy(), depth_sums)
