"""Sums over the reads at each position, after thinning each contig's reads to a mean depth of 20.

As in ResMiCo, every mapped record counts, even a duplicate or a secondary one.
"""

from enum import IntEnum

import numba
import numpy as np

from asmaudit.evidence import htslib
from asmaudit.evidence.kmers import mix
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel

MOST_DEPTH = 20
LONGEST_INSERT = 30_000
GOOD_BASE_QUALITY = 13
BOWTIE2_BEST_MAPQ = 42
LOWEST_STORED_SCORE = -128
# Of the records whose base is the contig's, in the order of their rows in `Sum` and in the extremes.
MEASURED = ("insert_size", "mapq", "al_score")


class Sum(IntEnum):
    # Filled over ranges, as differences.
    COVERAGE = 0
    PROPER = 1
    DISCORDANT = 2
    MATCHES = 3
    PROPER_MATCHES = 4
    ORPHAN_MATCHES = 5
    VALUES = 6
    SQUARES = 9
    # Counted at single positions: A, C, G and T.
    BASES = 12


ROWS = Sum.BASES + 4


@kernel
def _is_used(record: htslib.Record) -> bool:
    return not record.flag & htslib.UNMAPPED and abs(record.isize) <= LONGEST_INSERT


@kernel
def _lot(query: htslib.Query) -> np.uint64:
    """A record's place in the draw. It comes from the record itself, so that their order changes nothing."""
    return mix(htslib.name_hash(query) + np.uint64(htslib.current(query).flag))


@kernel
def survey(query: htslib.Query) -> tuple[np.ndarray, np.ndarray, int]:
    """The records' lots and lengths, and how many were not scored as Bowtie2 does end to end."""
    lots, lengths, foreign = [], [], 0
    while htslib.advance(query):
        record = htslib.current(query)
        if _is_used(record):
            lots.append(_lot(query))
            lengths.append(record.l_qseq)
            foreign += htslib.alignment_score(query, 1) > 0 or record.qual > BOWTIE2_BEST_MAPQ
    return np.array(lots), np.array(lengths), foreign


def last_lot(lots: np.ndarray, lengths: np.ndarray, contig_length: int) -> np.uint64:
    """Records are drawn in the order of their lots until the next would bring the depth to MOST_DEPTH."""
    order = np.argsort(lots)
    drawn = np.searchsorted(np.cumsum(lengths[order]), MOST_DEPTH * contig_length)
    return np.uint64(lots[order[drawn - 1]] if drawn else 0)


@kernel
def _add(sums: np.ndarray, row: int, start: int, end: int, amount: int) -> None:
    sums[start, row] += amount
    sums[end, row] -= amount


@kernel
def _add_matches(
    sums: np.ndarray, extremes: np.ndarray, start: int, end: int, values: tuple[int, int, int], flag: int
) -> None:
    if start >= end:
        return
    _add(sums, Sum.MATCHES.value, start, end, 1)
    if flag & htslib.PAIRED and flag & htslib.MATE_UNMAPPED:
        _add(sums, Sum.ORPHAN_MATCHES.value, start, end, 1)
    elif flag & htslib.PAIRED and flag & htslib.PROPER_PAIR:
        _add(sums, Sum.PROPER_MATCHES.value, start, end, 1)
    for measure in range(len(MEASURED)):
        value = values[measure]
        _add(sums, Sum.VALUES + measure, start, end, value)
        _add(sums, Sum.SQUARES + measure, start, end, value * value)
        least, most, narrow = extremes[0, measure, start:end], extremes[1, measure, start:end], np.int16(value)
        for index in range(len(least)):
            least[index], most[index] = min(least[index], narrow), max(most[index], narrow)


@kernel
def pile_up(
    query: htslib.Query, codes: Codes, origin: int, last: np.uint64, sums: np.ndarray, extremes: np.ndarray
) -> None:
    """Add the records up to lot `last`. `sums` is (positions + 1, ROWS); `extremes` is (2, MEASURED, positions)."""
    size = len(codes)
    while htslib.advance(query):
        record = htslib.current(query)
        if not _is_used(record) or _lot(query) > last:
            continue
        cigar, packed, qualities = htslib.payload(query)
        score = htslib.alignment_score(query, 0)
        # ResMiCo reads a score that does not fit one byte as 0.
        values = (abs(record.isize), numba.int64(record.qual), score if score >= LOWEST_STORED_SCORE else 0)
        position = start = record.pos - origin
        offset = 0
        for entry in cigar:
            operation, length = entry & 15, numba.int64(entry >> 4)
            if operation in (htslib.MATCH, htslib.EQUAL, htslib.DIFFERENT):
                run, end = max(position, 0), min(position + min(length, record.l_qseq - offset), size)
                for place in range(run, end):
                    base = htslib.base_at(packed, offset + place - position)
                    if base != UNKNOWN and qualities[offset + place - position] >= GOOD_BASE_QUALITY:
                        sums[place, Sum.BASES + base] += 1
                    if base != codes[place]:
                        _add_matches(sums, extremes, run, place, values, record.flag)
                        run = place + 1
                _add_matches(sums, extremes, run, end, values, record.flag)
                position += length
                offset += length
            elif operation in (htslib.DELETION, htslib.SKIP):
                position += length
            elif operation in (htslib.INSERTION, htslib.SOFT_CLIP):
                offset += length
        start, end = max(start, 0), min(position, size)
        if start < end:
            _add(sums, Sum.COVERAGE.value, start, end, 1)
            if record.flag & htslib.PAIRED and not record.flag & htslib.MATE_UNMAPPED:
                _add(
                    sums, Sum.PROPER.value if record.flag & htslib.PROPER_PAIR else Sum.DISCORDANT.value, start, end, 1
                )


@kernel
def finish_sums(sums: np.ndarray) -> None:
    for position in range(1, len(sums)):
        for row in range(Sum.BASES.value):
            sums[position, row] += sums[position - 1, row]
