"""The hot loop: a window's alignment records to a table of reads and a table of their edits.

They rest on bases, CIGARs and positions, not on a mapper's scores or flags, and assume no read length.
"""

from enum import IntEnum

import numba
import numpy as np

from asmaudit.evidence import htslib
from asmaudit.evidence.kmers import mix
from asmaudit.evidence.library import NOT_INWARD, insert_size
from asmaudit.evidence.store import Library
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel


class Mate(IntEnum):
    NONE = 0
    PLACED = 1
    # The rest make the read a stray.
    UNMAPPED = 2
    ELSEWHERE = 3
    AT_AN_END = 4  # of another contig and facing it, so that contig might have continued this one
    TURNED = 5
    OUTWARD = 6
    FAR = 7


class Tally(IntEnum):
    READS = 0
    ORPHAN = 1  # unmapped reads filed beside their mate
    ALIGNED_BASES = 2
    MISMATCHES = 3
    CONTRADICTIONS = 4  # reads with more mismatches than their NM tag allows
    IMPROPER = 5  # by the mapper's flag
    # Reads that face a near end of their contig, with their mate at its other end, on another contig, or unmapped.
    CIRCLING = 6
    LINKING = 7
    LEAVING = 8
    DANGLING_BASES = 9  # of long reads, which align nowhere: past a clip, or in a large insertion


READ = np.dtype(
    [
        ("name", "u8"),
        ("filed_at", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("first_edit", "i4"),
        ("last_edit", "i4"),
        ("mate_step", "i4"),  # rows from here to a placed mate, or 0
        ("fragment_end", "i4"),  # the far end, or where that should be
        ("shift", "f4"),  # of the insert size, in the library's spreads
        ("jump", "i4"),  # how far from its expected place a clipped end fits, or 0
        ("mate", "u1"),
        ("is_reverse", "?"),
        ("is_primary", "?"),
        ("is_ambiguous", "?"),
        ("clipped_left", "?"),
        ("clipped_right", "?"),
    ],
    align=True,
)
# An edit is a row of (position, length on the contig, kind, size).
# Kinds 0 to 3 are good bases that differ from the contig's.
Edits = np.ndarray
SMALL_INDEL, LARGE_INDEL = 4, 5

GOOD_BASE_QUALITY = 15
GOOD_MAPPING_QUALITY = 10
SHORTEST_CLIP = 6
SHORTEST_LARGE_INDEL = 15
EDIT_PENALTY = 5
TRIM_REACH = 75
# Local aligners place reads from unassembled genomes by chance matches shorter than this.
SHORTEST_PIECE = 35
JUMP_WORD, JUMP_REACH = 14, 800


@kernel
def _walk(query: htslib.Query, codes: Codes, origin: int, edits: Edits) -> tuple[int, int, int, int, int]:
    """List a record's edits. Returns their count, its end, its two clips and its mismatches of any quality."""
    record = htslib.current(query)
    cigar, packed, qualities = htslib.payload(query)
    position = start = record.pos - origin
    offset = count = left_clip = right_clip = mismatches = 0
    for entry in cigar:
        operation, length = entry & 15, numba.int64(entry >> 4)
        if operation in (htslib.MATCH, htslib.EQUAL, htslib.DIFFERENT):
            for step in range(max(0, -position), min(length, len(codes) - position, record.l_qseq - offset)):
                base, expected = htslib.base_at(packed, offset + step), codes[position + step]
                if base != expected and base != UNKNOWN and expected != UNKNOWN:
                    mismatches += 1
                    if qualities[offset + step] >= GOOD_BASE_QUALITY:
                        edits[count, 0], edits[count, 1], edits[count, 2] = position + step, 1, base
                        count += 1
            position += length
            offset += length
        elif operation in (htslib.INSERTION, htslib.DELETION, htslib.SKIP):
            deleted = 0 if operation == htslib.INSERTION else length
            kind = LARGE_INDEL if length >= SHORTEST_LARGE_INDEL else SMALL_INDEL
            edits[count, 0], edits[count, 1], edits[count, 2] = position, deleted, kind
            edits[count, 3] = length
            count += 1
            position += deleted
            offset += length - deleted
        elif operation != htslib.PADDING:
            if position == start:
                left_clip += length
            else:
                right_clip += length
            if operation == htslib.SOFT_CLIP:
                offset += length
    return count, position, left_clip, right_clip, mismatches


@kernel
def _trim(edits: Edits, count: int, start: int, end: int) -> tuple[int, int, int, int]:
    """Cut off ends that a local aligner would have clipped, so that end-to-end mappers give the same evidence.

    Returns the edits and the positions that remain, both as half-open ranges.
    """
    first, last, kept_start, kept_end = 0, count, start, end
    best = 0
    for edit in range(1, count):
        length = edits[edit, 0] + edits[edit, 1] - start
        gain = EDIT_PENALTY * (edit + 1) - length
        if length <= min(TRIM_REACH, (end - start) // 2) and gain > best:
            best, first, kept_start = gain, edit + 1, start + length
    best = 0
    for edit in range(count - 2, first - 1, -1):
        length = end - edits[edit, 0]
        gain = EDIT_PENALTY * (count - edit) - length
        if length <= min(TRIM_REACH, (end - start) // 2) and gain > best:
            best, last, kept_end = gain, edit, end - length
    return first, last, kept_start, kept_end


@kernel
def _jump(query: htslib.Query, offset: int, codes: Codes, expected: int) -> int:
    """How far from `expected` the read's word at `offset` lies in the contig, at the nearest; 0 if nowhere near."""
    packed = htslib.payload(query)[1]
    for distance in range(JUMP_REACH):
        for place in (expected - distance, expected + distance):
            if 0 <= place <= len(codes) - JUMP_WORD:
                same = 0
                while same < JUMP_WORD and codes[place + same] == htslib.base_at(packed, offset + same):
                    same += 1
                if same == JUMP_WORD:
                    return distance
    return 0


@kernel
def _faces_end(position: int, size: int, is_reverse: bool, length: int, limit: int) -> bool:
    return (position + size if is_reverse else length - position) <= limit


@kernel
def _mate_of(record: htslib.Record, size: int, library: Library, reference_lengths: np.ndarray) -> int:
    flag = record.flag
    if not library.insert_median or flag & htslib.SUPPLEMENTARY or not flag & htslib.PAIRED:
        return Mate.NONE.value
    if 0 < size <= library.insert_limit:
        return Mate.PLACED.value
    if flag & htslib.MATE_UNMAPPED or not 0 <= record.mtid < len(reference_lengths):
        return Mate.UNMAPPED.value
    is_reverse, mate_is_reverse = flag & htslib.REVERSE != 0, flag & htslib.MATE_REVERSE != 0
    limit, length = library.insert_limit, reference_lengths[record.mtid]
    mate_faces_end = _faces_end(record.mpos, record.l_qseq, mate_is_reverse, length, limit)
    if record.mtid != record.tid:
        return Mate.AT_AN_END.value if mate_faces_end else Mate.ELSEWHERE.value
    if size != NOT_INWARD:
        return Mate.FAR.value
    if is_reverse == mate_is_reverse:
        return Mate.TURNED.value
    faces_end = _faces_end(record.pos, record.l_qseq, is_reverse, length, limit)
    # Such a pair crosses the origin of a circle.
    return Mate.AT_AN_END.value if faces_end and mate_faces_end else Mate.OUTWARD.value


@kernel
def _tally_way_out(record: htslib.Record, mate: int, length: int, limit: int, tallies: np.ndarray) -> None:
    if _faces_end(record.pos, record.l_qseq, record.flag & htslib.REVERSE != 0, length, limit):
        if mate == Mate.UNMAPPED.value:
            tallies[Tally.LEAVING.value] += 1
        elif record.mtid != record.tid:
            tallies[Tally.LINKING.value] += 1
        else:
            tallies[Tally.CIRCLING.value] += mate == Mate.AT_AN_END.value


@kernel
def _link_mates(reads: np.ndarray, row: int, mate_filed_at: int) -> None:
    """Records come sorted, so an earlier mate is found by its position."""
    low, high = 0, row
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if reads[middle].filed_at < mate_filed_at else (low, middle)
    for other in range(low, row):
        if reads[other].filed_at != mate_filed_at:
            return
        if reads[other].name == reads[row].name and reads[other].mate == Mate.PLACED.value:
            reads[other].mate_step, reads[row].mate_step = row - other, other - row
            return


@kernel
def _decode_into(
    query: htslib.Query,
    library: Library,
    reference_lengths: np.ndarray,
    codes: Codes,
    origin: int,
    core: tuple[int, int],
    tallies: np.ndarray,
    reads: np.ndarray,
    edits: Edits,
    row: int,
    used: int,
) -> tuple[int, int, bool]:
    """Decode the current record and those after it. Returns the rows used, and whether a table ran out of room."""
    while True:
        record = htslib.current(query)
        if row == len(reads) or used + record.l_qseq + record.n_cigar > len(edits):
            return row, used, True
        is_primary = not record.flag & htslib.SUPPLEMENTARY
        is_tallied = is_primary and core[0] <= record.pos < core[1] and not record.flag & htslib.IGNORED
        if record.flag & (htslib.UNMAPPED | htslib.IGNORED):
            tallies[Tally.ORPHAN.value] += is_tallied
        else:
            start, own = record.pos - origin, edits[used:]
            count, end, left_clip, right_clip, mismatches = _walk(query, codes, origin, own)
            if is_tallied:
                tallies[Tally.READS.value] += 1
                tallies[Tally.IMPROPER.value] += not record.flag & htslib.PROPER_PAIR
                tallies[Tally.ALIGNED_BASES.value] += end - start
                tallies[Tally.MISMATCHES.value] += mismatches
                tallies[Tally.CONTRADICTIONS.value] += mismatches > 0 and 0 <= htslib.edit_distance(query) < mismatches

            read, size = reads[row], insert_size(record)
            first, last, read.start, read.end = _trim(own, count, start, end)
            read.filed_at, read.first_edit, read.last_edit = start, used + first, used + last
            read.is_reverse, read.is_primary = record.flag & htslib.REVERSE != 0, is_primary
            read.is_ambiguous = record.qual < GOOD_MAPPING_QUALITY
            # A read that runs off the contig, or through its fragment into adapter, says nothing against the contig.
            reads_through = 0 < size < record.l_qseq
            stops_left = record.pos > 0 and not (reads_through and read.is_reverse)
            stops_right = origin + end < reference_lengths[record.tid] and not (reads_through and not read.is_reverse)
            read.clipped_left = stops_left and left_clip + read.start - start >= SHORTEST_CLIP
            read.clipped_right = stops_right and right_clip + end - read.end >= SHORTEST_CLIP

            read.jump = 0
            if is_primary and record.l_qseq >= JUMP_WORD:
                if read.clipped_left and left_clip + read.start - start >= JUMP_WORD:
                    read.jump = _jump(query, 0, codes, start - left_clip)
                elif read.clipped_right and right_clip + end - read.end >= JUMP_WORD:
                    read.jump = _jump(query, record.l_qseq - JUMP_WORD, codes, end + right_clip - JUMP_WORD)

            read.mate, read.mate_step = _mate_of(record, size, library, reference_lengths), 0
            if is_tallied and read.mate > Mate.PLACED.value:
                _tally_way_out(record, read.mate, reference_lengths[record.tid], library.insert_limit, tallies)
            reach = size if read.mate == Mate.PLACED.value else library.insert_median
            read.fragment_end = end - reach if read.is_reverse else start + reach
            read.shift = (reach - library.insert_median) / max(library.insert_spread, 1)
            read.name = mix(htslib.name_hash(query))
            if not (read.clipped_left and read.clipped_right and read.end - read.start < SHORTEST_PIECE):
                if read.mate == Mate.PLACED.value and record.mpos <= record.pos:
                    _link_mates(reads, row, record.mpos - origin)
                row += 1
                used += last
        if not htslib.advance(query):
            return row, used, False


@kernel
def decode_reads(
    query: htslib.Query,
    library: Library,
    reference_lengths: np.ndarray,
    codes: Codes,
    origin: int,
    core: tuple[int, int],
    tallies: np.ndarray,
) -> tuple[np.ndarray, Edits]:
    """A query's reads and edits, at positions counted from `origin`, where `codes` begins.

    Only records that start within `core` are tallied, so that neighbouring windows count each once.
    """
    reads, edits = np.empty(len(codes) // 4 + 1, READ), np.empty((len(codes) + 1024, 4), np.int32)
    row, used, has_more = 0, 0, htslib.advance(query)
    while has_more:
        row, used, has_more = _decode_into(
            query, library, reference_lengths, codes, origin, core, tallies, reads, edits, row, used
        )
        if has_more and row == len(reads):
            reads = np.concatenate((reads, reads))
        elif has_more:
            edits = np.concatenate((edits, edits))
    return reads[:row], edits[:used]


def join_libraries(tables: list[tuple[np.ndarray, Edits]]) -> tuple[np.ndarray, Edits]:
    if len(tables) == 1:
        return tables[0]
    reads, edits = np.empty(0, READ), np.empty((0, 4), np.int32)
    for own_reads, own_edits in tables:
        own_reads["first_edit"] += len(edits)
        own_reads["last_edit"] += len(edits)
        reads, edits = np.concatenate([reads, own_reads], dtype=READ), np.concatenate([edits, own_edits])
    return reads, edits


def thin_reads(reads: np.ndarray, share: float) -> np.ndarray:
    """Keep about `share` of the reads, drawn by name, so that mates stay together."""
    is_kept = reads["name"] < share * 2.0**64
    rows, new_rows = np.flatnonzero(is_kept), np.cumsum(is_kept)
    kept = reads[rows]
    kept["mate_step"] = new_rows[rows + kept["mate_step"]] - new_rows[rows]
    return kept
