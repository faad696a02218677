"""REAPR's view of a library, and the counts of reads that samtools stats would give."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.evidence import htslib
from asmaudit.inputs.assembly import Assembly
from asmaudit.jit import kernel

SAMPLE_READS = 2_000_000
LONGEST_INSERT = 50_000
BIN = 10
FEWEST_PAIRS = 50


class Inserts(NamedTuple):
    shortest: int
    usual: int
    longest: int


@kernel
def is_orphan(record: htslib.Record) -> bool:
    return not record.flag & htslib.PAIRED or record.flag & htslib.MATE_UNMAPPED != 0 or record.mtid != record.tid


@kernel
def is_inward(record: htslib.Record) -> bool:
    mate_is_reverse = record.flag & htslib.MATE_REVERSE != 0
    return (record.flag & htslib.REVERSE != 0) != mate_is_reverse and (record.pos <= record.mpos) == mate_is_reverse


@kernel
def _survey(query: htslib.Query, histogram: np.ndarray, wanted: int) -> tuple[int, int, int, int]:
    """Returns how many reads the sample still wants, and the counts."""
    mapped = proper = bases = 0
    while htslib.advance(query):
        record = htslib.current(query)
        if not record.flag & (htslib.UNMAPPED | htslib.SECONDARY | htslib.SUPPLEMENTARY):
            mapped, bases = mapped + 1, bases + record.l_qseq
            proper += record.flag & htslib.PROPER_PAIR != 0
        if wanted and not record.flag & (htslib.UNMAPPED | htslib.DUPLICATE) and 0 <= record.isize <= LONGEST_INSERT:
            wanted -= 1
            if (
                record.isize
                and not is_orphan(record)
                and is_inward(record)
                and record.mpos >= htslib.alignment_end(query)
            ):
                histogram[record.isize // BIN] += 1
    return wanted, mapped, proper, bases


def survey_reads(reader: htslib.Reader, assembly: Assembly) -> tuple[pd.DataFrame, Inserts | None]:
    """By sequence name, the reads that are `mapped` and `proper`, and their `read_bases`. Then the insert sizes,
    unless too few pairs have mates that face each other and do not overlap."""
    histogram, wanted = np.zeros(LONGEST_INSERT // BIN + 1, np.int64), SAMPLE_READS
    counts = np.zeros((len(assembly.names), 3), np.int64)
    reached = -1
    for contig in np.argsort(-assembly.lengths, kind="stable")[: np.count_nonzero(assembly.lengths)]:
        reference_id = reader.alignments.reference_ids[contig]
        # REAPR asks for the longest first but cannot go back in the file, so it misses those that it has passed.
        is_sampled = reference_id > reached or histogram.sum() < FEWEST_PAIRS
        reached = max(reached, reference_id)
        with reader.query(reference_id) as query:
            left, *counts[contig] = _survey(query, histogram, wanted if is_sampled else 0)
        wanted = left if is_sampled else wanted
    return pd.DataFrame(counts, assembly.names, ["mapped", "proper", "read_bases"]), _insert_limits(histogram)


def _insert_limits(histogram: np.ndarray) -> Inserts | None:
    if histogram.sum() < FEWEST_PAIRS:
        return None
    sizes = BIN * np.arange(len(histogram)) + BIN // 2
    mean = np.average(sizes, weights=histogram)
    is_central = (sizes - mean) ** 2 <= np.average((sizes - mean) ** 2, weights=histogram)
    shortest = sizes[(histogram.cumsum() > 0.01 * histogram.sum()).argmax()]
    longest = sizes[::-1][(histogram[::-1].cumsum() > 0.01 * histogram.sum()).argmax()]
    # The cap is EvalDNA's own.
    return Inserts(int(shortest), int(sizes[(histogram * is_central).argmax()]), int(min(longest, 2 * mean)))
