"""A window's long-read records, as pieces that lie on the contig without a jump, and as counts of alleles."""

from typing import NamedTuple

import numba
import numpy as np

from asmaudit.evidence import htslib
from asmaudit.evidence.consensus import (
    AGREED,
    ASSESSED_DEPTH,
    DISPUTED,
    OUTVOTED,
    REFUTED,
    SPAN_REACH,
    VARIANT,
    WRONG,
    Consensus,
    cover,
)
from asmaudit.evidence.reads import GOOD_MAPPING_QUALITY, Tally
from asmaudit.evidence.splits import Onward, onward
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel

LEFT, RIGHT = range(2)
# Each field has a value for the piece's left end and one for its right.
PIECE = np.dtype(
    [
        ("edge", "i4", 2),
        ("clip", "i4", 2),  # bases of the read that are left over, unless the contig ends here too
        ("jump", "i4", 2),  # bases that the read has more than the contig, up to its next piece
        ("onward", "u1", 2),
        ("is_ambiguous", "?"),
    ],
    align=True,
)
INSERTED, DELETED = 4, 5
SHORTEST_CLIP = 150
AT_END = 150
# A mapper breaks a noisy read's large indel into several, so those of some size that lie close are summed.
SHORTEST_PART, PARTS_WITHIN, SHORTEST_JUMP = 12, 100, 60


class LongReads(NamedTuple):
    """`alleles` counts, at each position, the reads with each other base, with an insertion and with a deletion."""

    pieces: np.ndarray
    alleles: np.ndarray


@kernel
def _walk(query: htslib.Query, codes: Codes, origin: int, alleles: np.ndarray, runs: np.ndarray) -> tuple[int, ...]:
    """Count a record's alleles, and list its runs of larger indels as (start, end, size).

    Returns their number, its end, its two clips, its aligned length on the read, and its bases compared and unlike.
    """
    record = htslib.current(query)
    cigar, packed, _ = htslib.payload(query)
    position = start = record.pos - origin
    offset = count = left_clip = right_clip = on_read = compared = mismatches = 0
    for entry in cigar:
        operation, length = entry & 15, numba.int64(entry >> 4)
        if operation in (htslib.MATCH, htslib.EQUAL, htslib.DIFFERENT):
            for step in range(max(0, -position), min(length, len(codes) - position, record.l_qseq - offset)):
                base, expected = htslib.base_at(packed, offset + step), codes[position + step]
                compared += 1
                if base != expected and base != UNKNOWN and expected != UNKNOWN:
                    alleles[position + step, base] += 1
                    mismatches += 1
            position, offset, on_read = position + length, offset + length, on_read + length
        elif operation in (htslib.INSERTION, htslib.DELETION, htslib.SKIP):
            gained = length if operation == htslib.INSERTION else 0
            if 0 <= position < len(codes):
                alleles[position, INSERTED if gained else DELETED] += 1
            if length >= SHORTEST_PART:
                if not count or position - runs[count - 1, 1] > PARTS_WITHIN:
                    runs[count, 0], runs[count, 2] = position, 0
                    count += 1
                runs[count - 1, 1] = position + length - gained
                runs[count - 1, 2] += 2 * gained - length
            position, offset, on_read = position + length - gained, offset + gained, on_read + gained
        elif operation != htslib.PADDING:
            if position == start:
                left_clip += length
            else:
                right_clip += length
            offset += length * (operation == htslib.SOFT_CLIP)
    return count, position, left_clip, right_clip, on_read, compared, mismatches


@kernel
def _tally_way_out(kind: int, tallies: np.ndarray) -> None:
    if kind == Onward.OTHER_END.value:
        tallies[Tally.CIRCLING.value] += 1
    else:
        tallies[Tally.LEAVING.value if kind == Onward.NOWHERE.value else Tally.LINKING.value] += 1


@kernel
def decode_long_reads(
    query: htslib.Query,
    contig: tuple[np.ndarray, int],
    codes: Codes,
    origin: int,
    core: tuple[int, int],
    alleles: np.ndarray,
    tallies: np.ndarray,
) -> np.ndarray:
    """The pieces, at positions counted from `origin`. `contig` is its name in bytes and its length.

    Only records that start within `core` are tallied, so that neighbouring windows count each once.
    """
    name, length = contig
    pieces, runs, row = np.zeros(256, PIECE), np.empty((256, 3), np.int64), 0
    while htslib.advance(query):
        record = htslib.current(query)
        if record.flag & (htslib.UNMAPPED | htslib.IGNORED):
            continue
        if record.n_cigar > len(runs):
            runs = np.empty((record.n_cigar, 3), np.int64)
        count, end, left_clip, right_clip, on_read, compared, mismatches = _walk(query, codes, origin, alleles, runs)
        while row + count >= len(pieces):
            pieces = np.concatenate((pieces, np.zeros(len(pieces), PIECE)))
        first_row = row
        pieces[row].edge[LEFT] = record.pos - origin
        for run in runs[:count]:
            if abs(run[2]) >= SHORTEST_JUMP:
                pieces[row].edge[RIGHT], pieces[row].jump[RIGHT] = run[0], run[2]
                row += 1
                pieces[row].edge[LEFT], pieces[row].jump[LEFT] = run[1], run[2]
        pieces[row].edge[RIGHT] = end
        for piece in pieces[first_row : row + 1]:
            piece.is_ambiguous = record.qual < GOOD_MAPPING_QUALITY

        is_tallied = core[0] <= record.pos < core[1]
        if is_tallied:
            tallies[Tally.READS.value] += not record.flag & htslib.SUPPLEMENTARY
            tallies[Tally.ALIGNED_BASES.value] += compared
            tallies[Tally.MISMATCHES.value] += mismatches
            tallies[Tally.DANGLING_BASES.value] += (runs[:count, 2] * (runs[:count, 2] >= SHORTEST_JUMP)).sum()
            tallies[Tally.CONTRADICTIONS.value] += 0 <= htslib.edit_distance(query) < mismatches
        if max(left_clip, right_clip) >= SHORTEST_CLIP:
            kinds = onward(query, name, length, (left_clip, left_clip + on_read, left_clip + on_read + right_clip))
            to_ends = (np.int64(record.pos), length - origin - end)
            for side, (clip, at) in enumerate(((left_clip, first_row), (right_clip, row))):
                tallies[Tally.DANGLING_BASES.value] += clip * (is_tallied and kinds[side] == Onward.NOWHERE.value)
                if clip >= SHORTEST_CLIP and to_ends[side] > AT_END:
                    pieces[at].clip[side], pieces[at].onward[side] = clip, kinds[side]
                elif clip >= SHORTEST_CLIP and is_tallied:
                    _tally_way_out(kinds[side], tallies)
        row += 1
    return pieces[:row]


@kernel
def call_long_bases(reads: LongReads, error_rate: float) -> Consensus:
    """The noisier the reads, the more of them must hold a second allele, and the fewer will agree on a right one."""
    size = len(reads.alleles)
    depth, spanning = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    for piece in reads.pieces:
        cover(depth, piece.edge[LEFT], piece.edge[RIGHT])
        cover(spanning, piece.edge[LEFT] + SPAN_REACH, piece.edge[RIGHT] - SPAN_REACH)
    variant_share, refuting_share = 0.15 + error_rate, max(0.8 - 3 * error_rate, 0.55)
    calls, deep, spanned = np.full(size, AGREED, np.uint8), 0, 0
    for position in range(size):
        deep, spanned = deep + depth[position], spanned + spanning[position]
        depth[position], spanning[position] = deep, spanned
        own = reads.alleles[position]
        other_base, indels = max(own[0], own[1], own[2], own[3]), max(own[INSERTED], own[DELETED])
        if deep >= ASSESSED_DEPTH and max(other_base, indels) > refuting_share * deep:
            calls[position] = REFUTED
        elif other_base >= max(3, variant_share * deep):
            calls[position] = OUTVOTED if 2 * other_base > deep else VARIANT
        elif deep >= ASSESSED_DEPTH and 5 * indels > 2 * deep:
            # Noisy reads put a base that the contig lacks at several places, so fewer agree on one.
            calls[position] = WRONG if 2 * indels > deep else DISPUTED
    return Consensus(depth, spanning, calls, np.zeros(0, np.bool_))
