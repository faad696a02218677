"""Read length and insert sizes of one alignment file, from a sample of it."""

import logging

import numpy as np

from asmaudit.errors import AuditError
from asmaudit.evidence import htslib
from asmaudit.evidence.store import Library
from asmaudit.inputs.assembly import Assembly
from asmaudit.inputs.reads import LONGEST_READS, SHORTEST_LONG_READS
from asmaudit.jit import kernel

log = logging.getLogger(__name__)

SAMPLE_READS = 50_000
SAMPLE_LONG_READS = 500
MOST_LONG_AMONG_SHORT = 0.002
# Of long reads that have no NM tag.
USUAL_ERRORS = 0.05
SAMPLE_REGION = 20_000
FEWEST_PAIRS = 50
LONGEST_INSERT = 1500
TRAINED_INSERTS = range(160, 701)
# Mates that overlap wholly may start a little past each other.
DOVETAIL = 20
NOT_INWARD, NO_MATE_HERE = -1, 0


@kernel
def insert_size(record: htslib.Record) -> int:
    """The fragment's length if its mates face each other on one contig, whatever the mapper's proper-pair flag says."""
    flag = record.flag
    if not flag & htslib.PAIRED or flag & htslib.MATE_UNMAPPED or record.mtid != record.tid:
        return NO_MATE_HERE
    is_reverse = flag & htslib.REVERSE != 0
    ahead = record.pos - record.mpos if is_reverse else record.mpos - record.pos
    if is_reverse == (flag & htslib.MATE_REVERSE != 0) or ahead < -DOVETAIL:
        return NOT_INWARD
    # Bowtie2 leaves TLEN at 0 for mates that it placed one by one.
    return int(abs(record.isize) if record.isize else max(ahead + record.l_qseq, 1))


@kernel
def _sample(query: htslib.Query, lengths: np.ndarray, inserts: np.ndarray) -> int:
    """Add reads to two histograms, and count them. The last insert bin holds pairs too long or not inward."""
    reads = 0
    while htslib.advance(query):
        record = htslib.current(query)
        if not record.flag & (htslib.IGNORED | htslib.UNMAPPED | htslib.SUPPLEMENTARY):
            lengths[min(record.l_qseq, len(lengths) - 1)] += 1
            reads += 1
            size = insert_size(record)
            if size != NO_MATE_HERE:
                inserts[-1 if size == NOT_INWARD else min(size, len(inserts) - 1)] += 1
    return reads


@kernel
def _sample_long(query: htslib.Query, start: int, end: int) -> tuple[int, int, int]:
    """The bases that lie from `start` to `end`. Then the edits, by the NM tag, in how many aligned bases."""
    inside = edits = aligned = 0
    while htslib.advance(query):
        record = htslib.current(query)
        if not record.flag & (htslib.IGNORED | htslib.UNMAPPED):
            past = htslib.alignment_end(query)
            inside += min(past, end) - max(record.pos, start)
            distance = htslib.edit_distance(query)
            if distance >= 0:
                edits, aligned = edits + distance, aligned + past - record.pos
    return inside, edits, aligned


def _long_library(reader: htslib.Reader, assembly: Assembly, regions: list[tuple[int, int]], length: int) -> Library:
    sums, bases = np.zeros(3), 0
    for contig, start in regions:
        end = min(start + SAMPLE_REGION, int(assembly.lengths[contig]))
        with reader.query(reader.alignments.reference_ids[contig], start, end) as query:
            sums += _sample_long(query, start, end)
        bases += end - start
    error_rate = sums[1] / sums[2] if sums[2] else USUAL_ERRORS
    return Library(length, 0, 0, 0, round(float(error_rate), 4), round(float(sums[0] / bases), 1))


def _quantile(histogram: np.ndarray, share: float) -> int:
    return int(np.searchsorted(np.cumsum(histogram), share * histogram.sum()))


def estimate_library(reader: htslib.Reader, assembly: Assembly) -> Library:
    """Sample whole regions of the longest contigs, so that the order of records cannot change the result."""
    lengths, inserts = np.zeros(100_000, np.int64), np.zeros(LONGEST_INSERT + 2, np.int64)
    reads = 0
    regions = (
        (contig, start)
        for contig in np.lexsort((np.array(assembly.names), -assembly.lengths))
        for start in range(0, assembly.lengths[contig], SAMPLE_REGION)
    )
    sampled = []
    for contig, start in regions:
        sampled.append((contig, start))
        with reader.query(reader.alignments.reference_ids[contig], start, start + SAMPLE_REGION) as query:
            reads += _sample(query, lengths, inserts)
        if reads >= SAMPLE_READS or (reads >= SAMPLE_LONG_READS and 2 * lengths[:SHORTEST_LONG_READS].sum() < reads):
            break
    read_length = _quantile(lengths, 0.5)
    if read_length >= SHORTEST_LONG_READS:
        return _long_library(reader, assembly, sampled, read_length)
    if read_length <= LONGEST_READS and lengths[SHORTEST_LONG_READS:].sum() > MOST_LONG_AMONG_SHORT * reads:
        raise AuditError(
            f"{reader.alignments.source}: holds both short and long reads. Give each kind as a file of its own."
        )
    usable = inserts[:-1]
    if usable.sum() < max(FEWEST_PAIRS, inserts[-1]):
        return Library(read_length, 0, 0, 0)
    low, median, high = (_quantile(usable, share) for share in (0.16, 0.5, 0.84))
    if median not in TRAINED_INSERTS:
        log.warning(
            "%s: inserts of %d bp are outside what the models know, so its reads count as single-end",
            reader.alignments.source,
            median,
        )
        return Library(read_length, 0, 0, 0)
    return Library(read_length, median, max((high - low) // 2, 1), median + 5 * max(high - median, 10))
