"""Read length and insert sizes of one alignment file, from a sample of it."""

import logging

import numpy as np

from asmaudit.evidence import htslib
from asmaudit.evidence.store import Library
from asmaudit.inputs.assembly import Assembly
from asmaudit.jit import kernel

log = logging.getLogger(__name__)

SAMPLE_READS = 50_000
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
    for contig, start in regions:
        with reader.query(reader.alignments.reference_ids[contig], start, start + SAMPLE_REGION) as query:
            reads += _sample(query, lengths, inserts)
        if reads >= SAMPLE_READS:
            break
    read_length = _quantile(lengths, 0.5)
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
