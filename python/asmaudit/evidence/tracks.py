"""The hot loop: alignment records to per-position tracks.

Tracks are integer sums, so they do not depend on the order of records, and several files add up.
They rest on bases, CIGARs and positions, not on a mapper's scores or flags, and assume no read length.
"""

from enum import IntEnum

import numba
import numpy as np

from asmaudit.evidence import htslib
from asmaudit.evidence.library import NOT_INWARD, insert_size
from asmaudit.evidence.store import Library
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel


class Track(IntEnum):
    # Filled over ranges, as differences that `finish_tracks` sums.
    DEPTH = 0
    AMBIGUOUS = 1  # reads of low mapping quality
    NOISY = 2  # reads with many edits
    SPAN = 3  # reads that reach well past the position on both sides, with no large indel between
    CLEAN_SPAN = 4  # those with no clip and next to no edits
    WIDE_SPAN = 5  # clean reads that reach further still
    FRAGMENTS = 6  # mates of well-placed pairs whose fragment spans the position
    CLEAN_FRAGMENTS = 7
    INSERT_SHIFT = 8  # their summed deviation from the library's insert size
    STRAY_FORWARD = 9  # reads whose fragment should span the position, but whose mate is not there
    STRAY_REVERSE = 10
    MATE_UNMAPPED = 11  # the same strays, by cause
    MATE_ELSEWHERE = 12
    MATE_TURNED = 13
    MATE_FAR = 14
    # Counted at single positions.
    CLIP_LEFT = 15  # at the first aligned base
    CLIP_RIGHT = 16  # at the last
    SPLIT = 17  # clips of supplementary alignments
    SMALL_INDEL = 18
    LARGE_INDEL = 19
    OTHER_A = 20  # good bases that differ from the contig's
    OTHER_C = 21
    OTHER_G = 22
    OTHER_T = 23
    # Derived by `finish_tracks`.
    EDITS = 24
    VARIANT = 25  # 1 where the reads hold two alleles
    WRONG_BASE = 26  # 1 where they agree on something other than the contig
    GAP = 27


class Tally(IntEnum):
    READS = 0
    ORPHANS = 1  # unmapped reads filed beside their mate
    ALIGNED_BASES = 2
    MISMATCHES = 3
    CONTRADICTIONS = 4  # reads with more mismatches than their NM tag allows


GOOD_BASE_QUALITY = 15
GOOD_MAPPING_QUALITY = 10
SHORTEST_CLIP = 6
LARGE_INDEL = 15
SPAN_REACH, WIDE_REACH, FRAGMENT_REACH = 15, 35, 30
EDIT_PENALTY = 5
TRIM_REACH = 75
SHIFT_UNITS = 16
# Below this depth, the reads cannot vouch for a base or overrule it.
ASSESSED_DEPTH = 5

# An edit is a row of (position, length, track).
Edits = np.ndarray


@kernel
def _add(tracks: np.ndarray, track: int, start: int, end: int, amount: int) -> None:
    start, end = max(start, 0), min(end, tracks.shape[1] - 1)
    if start < end:
        tracks[track, start] += amount
        tracks[track, end] -= amount


@kernel
def _mark(tracks: np.ndarray, track: int, position: int) -> None:
    if 0 <= position < tracks.shape[1] - 1:
        tracks[track, position] += 1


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
                        edits[count, 0], edits[count, 1], edits[count, 2] = position + step, 1, Track.OTHER_A + base
                        count += 1
            position += length
            offset += length
        elif operation in (htslib.INSERTION, htslib.DELETION, htslib.SKIP):
            deleted = 0 if operation == htslib.INSERTION else length
            track = Track.LARGE_INDEL.value if length >= LARGE_INDEL else Track.SMALL_INDEL.value
            edits[count, 0], edits[count, 1], edits[count, 2] = position, deleted, track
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
def _add_pair(
    tracks: np.ndarray, record: htslib.Record, library: Library, start: int, end: int, is_clean: bool
) -> None:
    """Each mate speaks for the whole fragment from its own end, so mates never need to be matched up."""
    size = insert_size(record)
    is_placed = 0 < size <= library.insert_limit
    is_reverse = record.flag & htslib.REVERSE != 0
    reach = size if is_placed else library.insert_median
    start, end = (end - reach, end) if is_reverse else (start, start + reach)
    start, end = start + FRAGMENT_REACH, end - FRAGMENT_REACH
    if is_placed:
        _add(tracks, Track.FRAGMENTS.value, start, end, 1)
        _add(tracks, Track.CLEAN_FRAGMENTS.value, start, end, int(is_clean))
        shift = round(SHIFT_UNITS * (size - library.insert_median) / library.insert_spread)
        _add(tracks, Track.INSERT_SHIFT.value, start, end, shift)
        return
    if record.flag & htslib.MATE_UNMAPPED:
        cause = Track.MATE_UNMAPPED
    elif record.mtid != record.tid:
        cause = Track.MATE_ELSEWHERE
    else:
        cause = Track.MATE_TURNED if size == NOT_INWARD else Track.MATE_FAR
    _add(tracks, cause.value, start, end, 1)
    _add(tracks, Track.STRAY_FORWARD + is_reverse, start, end, 1)


@kernel
def _add_alignment(
    tracks: np.ndarray, edits: Edits, first: int, last: int, start: int, end: int, is_clean: bool
) -> None:
    _add(tracks, Track.DEPTH.value, start, end, 1)
    if last - first >= max(3, (end - start) // 50):
        _add(tracks, Track.NOISY.value, start, end, 1)
    if is_clean:
        _add(tracks, Track.CLEAN_SPAN.value, start + SPAN_REACH, end - SPAN_REACH, 1)
        _add(tracks, Track.WIDE_SPAN.value, start + WIDE_REACH, end - WIDE_REACH, 1)
    for edit in range(first, last):
        _mark(tracks, edits[edit, 2], edits[edit, 0])
        if edits[edit, 2] == Track.LARGE_INDEL:
            _add(tracks, Track.SPAN.value, start + SPAN_REACH, edits[edit, 0] - SPAN_REACH, 1)
            start = edits[edit, 0] + edits[edit, 1]
    _add(tracks, Track.SPAN.value, start + SPAN_REACH, end - SPAN_REACH, 1)


@kernel
def fill_tracks(
    query: htslib.Query,
    library: Library,
    codes: Codes,
    origin: int,
    contig_length: int,
    core: tuple[int, int],
    tracks: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Add a query's records to `tracks`, which begins at `origin` and is one longer than `codes`.

    Only records that start within `core` are tallied, so that neighbouring windows count each once.
    """
    edits = np.empty((1024, 3), np.int64)
    while htslib.advance(query):
        record = htslib.current(query)
        if record.flag & htslib.IGNORED:
            continue
        is_primary = not record.flag & htslib.SUPPLEMENTARY
        is_tallied = is_primary and core[0] <= record.pos < core[1]
        if record.flag & htslib.UNMAPPED:
            tallies[Tally.ORPHANS.value] += is_tallied
            continue
        if record.l_qseq + record.n_cigar > len(edits):
            edits = np.empty((2 * (record.l_qseq + record.n_cigar), 3), np.int64)
        start = record.pos - origin
        count, end, left_clip, right_clip, mismatches = _walk(query, codes, origin, edits)
        if is_tallied:
            tallies[Tally.READS.value] += 1
            tallies[Tally.ALIGNED_BASES.value] += end - start
            tallies[Tally.MISMATCHES.value] += mismatches
            tallies[Tally.CONTRADICTIONS.value] += mismatches > 0 and 0 <= htslib.edit_distance(query) < mismatches

        first, last, kept_start, kept_end = _trim(edits, count, start, end)
        # A read that runs off the contig, or through its fragment into adapter, says nothing against the contig.
        reads_through = 0 < insert_size(record) < record.l_qseq
        is_reverse = record.flag & htslib.REVERSE != 0
        clipped_left = left_clip + kept_start - start >= SHORTEST_CLIP and record.pos > 0
        clipped_left = clipped_left and not (reads_through and is_reverse)
        clipped_right = right_clip + end - kept_end >= SHORTEST_CLIP and origin + end < contig_length
        clipped_right = clipped_right and not (reads_through and not is_reverse)
        if clipped_left:
            _mark(tracks, Track.CLIP_LEFT.value if is_primary else Track.SPLIT.value, kept_start)
        if clipped_right:
            _mark(tracks, Track.CLIP_RIGHT.value if is_primary else Track.SPLIT.value, kept_end - 1)

        is_clean = not (clipped_left or clipped_right) and last - first <= (end - start) // 120
        is_clean = is_clean and not (last > first and edits[first, 2] == Track.LARGE_INDEL)
        _add_alignment(tracks, edits, first, last, kept_start, kept_end, is_clean)
        if record.qual < GOOD_MAPPING_QUALITY:
            _add(tracks, Track.AMBIGUOUS.value, kept_start, kept_end, 1)
        if library.insert_median and is_primary and record.flag & htslib.PAIRED:
            _add_pair(tracks, record, library, start, end, is_clean)


@kernel
def finish_tracks(tracks: np.ndarray, codes: Codes) -> None:
    """Turn differences into counts, and derive the tracks that need every read."""
    for track in range(Track.CLIP_LEFT.value):
        row, total = tracks[track], 0
        for position in range(len(row)):
            total += row[position]
            row[position] = total
    for position in range(len(codes)):
        edits = commonest = tracks[Track.SMALL_INDEL.value, position]
        for track in range(Track.OTHER_A.value, Track.OTHER_T.value + 1):
            edits += tracks[track, position]
            commonest = max(commonest, tracks[track, position])
        depth = tracks[Track.DEPTH.value, position]
        # Three quarters, so that a heterozygous site or an even strain mixture is a variant and no error.
        is_wrong = depth >= ASSESSED_DEPTH and 4 * commonest > 3 * depth
        tracks[Track.EDITS.value, position] = edits
        tracks[Track.WRONG_BASE.value, position] = is_wrong
        tracks[Track.VARIANT.value, position] = not is_wrong and commonest >= 2 and 7 * commonest >= depth
        tracks[Track.GAP.value, position] = codes[position] == UNKNOWN
