"""What a sample's alignment files hold in one window."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asmaudit.evidence.consensus import Consensus, call_bases
from asmaudit.evidence.long_reads import DELETED, LongReads, call_long_bases, decode_long_reads
from asmaudit.evidence.reads import Edits, Tally, decode_reads, join_libraries
from asmaudit.evidence.sample import OpenSample
from asmaudit.evidence.windows import REACH, TILE
from asmaudit.inputs.bases import Codes
from asmaudit.parallel import batched_by_size

WINDOW = 1000 * TILE
# A short read that touches a track we use lies wholly within this margin, so all of its edits are seen.
MARGIN = REACH + 2500


class Window(NamedTuple):
    contig: int
    start: int
    end: int


def window_batches(lengths: np.ndarray) -> Iterator[list[Window]]:
    """Long contigs are split and short ones grouped."""
    windows = (
        Window(contig, start, min(start + WINDOW, length))
        for contig, length in enumerate(lengths.tolist())
        for start in range(0, length, WINDOW)
    )
    return batched_by_size(windows, lambda window: window.end - window.start, WINDOW)


class Seen(NamedTuple):
    """A window and its margins, at positions counted from `origin`. A kind of read that the sample lacks is None.

    `bounds` is the window's start and end, then the contig's. `tallies` is by file.
    """

    origin: int
    bounds: tuple[int, int, int, int]
    codes: Codes
    short: tuple[np.ndarray, Edits, Consensus] | None
    long: tuple[LongReads, Consensus] | None
    tallies: np.ndarray


def read_window(sample: OpenSample, window: Window) -> Seen:
    length, core = int(sample.assembly.lengths[window.contig]), (window.start, window.end)
    origin, end = max(window.start - MARGIN, 0), min(window.end + MARGIN, length)
    codes = sample.assembly.codes(window.contig, origin, end)
    tallies = np.zeros((len(sample.readers), len(Tally)), np.int64)
    error_rates = [library.error_rate for library in sample.libraries if library.is_long]
    contig = np.frombuffer(sample.assembly.names[window.contig].encode(), np.uint8), length
    tables, pieces, alleles = [], [], np.zeros((len(codes) * bool(error_rates), DELETED + 1), np.int32)
    for reader, library, tally in zip(sample.readers, sample.libraries, tallies, strict=True):
        with reader.query(reader.alignments.reference_ids[window.contig], origin, end) as query:
            if library.is_long:
                pieces.append(decode_long_reads(query, contig, codes, origin, core, alleles, tally))
            else:
                lengths = reader.alignments.reference_lengths
                tables.append(decode_reads(query, library, lengths, codes, origin, core, tally))
    short = long = None
    if tables or not pieces:
        reads, edits = join_libraries(tables)
        short = reads, edits, call_bases(reads, edits, len(codes))
    if pieces:
        joined = LongReads(np.concatenate(pieces, dtype=pieces[0].dtype), alleles)
        long = joined, call_long_bases(joined, max(error_rates))
    return Seen(
        origin, (window.start - origin, window.end - origin, -origin, length - origin), codes, short, long, tallies
    )
