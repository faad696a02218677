"""The evidence pass: each alignment file is read once, a window of the assembly at a time."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.bridges import add_bridges
from asmaudit.evidence.consensus import TOTALS, Consensus, call_bases, total_bases
from asmaudit.evidence.kmers import hash_kmers
from asmaudit.evidence.missing import StrayKmers
from asmaudit.evidence.reads import Edits, Tally, decode_reads, join_libraries, thin_reads
from asmaudit.evidence.sample import OpenSample, open_sample
from asmaudit.evidence.sequence import add_sequence, recurring_kmers
from asmaudit.evidence.store import (
    MOST_DEPTH,
    Evidence,
    EvidenceWriter,
    Summary,
    longest_units,
    narrowed,
    read_evidence,
)
from asmaudit.evidence.tracks import BIN, add_reads, empty_tracks, sum_ranges
from asmaudit.evidence.windows import MEASURE_NAMES, REACH, TILE, find_candidates, measure
from asmaudit.files import atomic
from asmaudit.inputs.alignments import REMAP_HINT
from asmaudit.inputs.assembly import Assembly
from asmaudit.inputs.bases import Codes
from asmaudit.parallel import batched_by_size, ordered_map
from asmaudit.progress import progress

WINDOW = 1000 * TILE
# A short read that touches a track we use lies wholly within this margin, so all of its edits are seen.
MARGIN = REACH + 2500
FEWEST_READS_TO_REFUSE = 10
MOST_CONTRADICTIONS = 0.005
MOST_MISMATCHES = 0.3
KEPT_TALLIES = (Tally.ORPHAN, Tally.IMPROPER, Tally.CIRCLING, Tally.LINKING, Tally.LEAVING)


class Window(NamedTuple):
    contig: int
    start: int
    end: int


class Scanned(NamedTuple):
    """A batch of windows. `totals` is by window, and `tallies` by window and file."""

    contigs: np.ndarray
    totals: np.ndarray
    tallies: np.ndarray
    places: np.ndarray
    measures: np.ndarray


def window_batches(lengths: np.ndarray) -> Iterator[list[Window]]:
    """Long contigs are split and short ones grouped."""
    windows = (
        Window(contig, start, min(start + WINDOW, length))
        for contig, length in enumerate(lengths.tolist())
        for start in range(0, length, WINDOW)
    )
    return batched_by_size(windows, lambda window: window.end - window.start, WINDOW)


class Seen(NamedTuple):
    """A window and its margins, at positions counted from `origin`."""

    origin: int
    codes: Codes
    reads: np.ndarray
    edits: Edits
    consensus: Consensus
    tallies: np.ndarray


def read_window(sample: OpenSample, window: Window) -> Seen:
    origin = max(window.start - MARGIN, 0)
    end = min(window.end + MARGIN, int(sample.assembly.lengths[window.contig]))
    codes = sample.assembly.codes(window.contig, origin, end)
    tallies = np.zeros((len(sample.readers), len(Tally)), np.int64)
    tables = []
    for reader, library, tally in zip(sample.readers, sample.libraries, tallies, strict=True):
        with reader.query(reader.alignments.reference_ids[window.contig], origin, end) as query:
            lengths = reader.alignments.reference_lengths
            tables.append(decode_reads(query, library, lengths, codes, origin, (window.start, window.end), tally))
    reads, edits = join_libraries(tables)
    return Seen(origin, codes, reads, edits, call_bases(reads, edits, len(codes)), tallies)


@dataclass(frozen=True)
class Scanner:
    sample: OpenSample
    recurring: np.ndarray

    def _scan_window(self, window: Window) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        origin, codes, reads, edits, consensus, tallies = read_window(self.sample, window)
        length = int(self.sample.assembly.lengths[window.contig])
        bounds = (window.start - origin, window.end - origin, -origin, length - origin)
        totals = total_bases(consensus, codes, bounds)
        if totals[0] > MOST_DEPTH * (window.end - window.start) and (usual := np.median(consensus.depth)) > MOST_DEPTH:
            reads = thin_reads(reads, MOST_DEPTH / float(usual))
            consensus = call_bases(reads, edits, len(codes))
        tracks = empty_tracks(len(codes))
        add_reads(tracks, reads, edits, consensus)
        add_bridges(tracks, reads, edits, consensus.is_shared, bounds[2:], *longest_units(self.sample.libraries))
        add_sequence(tracks, codes, hash_kmers(codes), self.recurring)
        sum_ranges(tracks)
        bins = find_candidates(tracks, bounds)
        return totals, tallies, origin + BIN * bins + BIN // 2, measure(tracks, bins)

    def scan(self, batch: list[Window]) -> Scanned:
        totals, tallies, positions, measures = zip(*map(self._scan_window, batch), strict=True)
        contigs = np.array([window.contig for window in batch])
        places = np.column_stack([contigs.repeat(list(map(len, positions))), np.concatenate(positions)])
        return Scanned(contigs, np.array(totals), np.array(tallies), places, narrowed(np.vstack(measures)))


def _refuse_other_sequence(source: Path, assembly: Assembly, tallies: np.ndarray) -> None:
    """Names and lengths can match by chance or after polishing. The reads' own bases give it away."""
    contradictions = tallies[:, Tally.CONTRADICTIONS]
    is_foreign = (contradictions >= FEWEST_READS_TO_REFUSE) & (
        contradictions > MOST_CONTRADICTIONS * tallies[:, Tally.READS]
    )
    is_foreign |= (tallies[:, Tally.READS] >= FEWEST_READS_TO_REFUSE) & (
        tallies[:, Tally.MISMATCHES] > MOST_MISMATCHES * tallies[:, Tally.ALIGNED_BASES]
    )
    if is_foreign.any():
        name = assembly.names[is_foreign.argmax()]
        raise AuditError(
            f"{source}: its reads were aligned to other bases than '{name}' has in {assembly.path}. {REMAP_HINT}"
        )


def _write_evidence(
    scanner: Scanner, strays: StrayKmers, shard: tuple[int, int], writer: EvidenceWriter, threads: int
) -> None:
    assembly, readers = scanner.sample.assembly, scanner.sample.readers
    totals = np.zeros((len(assembly.names), len(TOTALS)), np.int64)
    tallies = np.zeros((len(assembly.names), len(readers), len(Tally)), np.int64)
    batch_count = sum(1 for _ in window_batches(assembly.lengths))
    first, last = (batch_count * (shard[0] + step) // shard[1] for step in (0, 1))
    batches = islice(window_batches(assembly.lengths), first, last)
    # Closing joins the threads, which must end before the readers that they use are freed.
    with closing(ordered_map(scanner.scan, batches, threads)) as results:
        for scanned in progress(results, "Reading alignments", last - first):
            np.add.at(totals, scanned.contigs, scanned.totals)
            np.add.at(tallies, scanned.contigs, scanned.tallies)
            writer.add_windows(scanned.places, scanned.measures)
    for number, reader in enumerate(readers):
        _refuse_other_sequence(reader.alignments.source, assembly, tallies[:, number])

    kept_unmapped = strays.unmapped_reads > 0
    summary = Summary(
        libraries=scanner.sample.libraries,
        library_reads=tallies[..., Tally.READS].sum(axis=0).tolist(),
        measures=list(MEASURE_NAMES),
        unplaced_reads=strays.reads if kept_unmapped else None,
        missing_bases=strays.missing_bases() if kept_unmapped else None,
    )
    counts = {f"{tally.name.lower()}_reads": tallies[..., tally].sum(axis=1) for tally in KEPT_TALLIES}
    contigs = pd.DataFrame({"contig": assembly.names, "length": assembly.lengths, **counts})
    writer.finish(summary, contigs.join(pd.DataFrame(totals, columns=list(TOTALS))))


def gather_evidence(
    fasta: Path, bams: Sequence[Path], target: Path, threads: int = 1, shard: tuple[int, int] = (0, 1)
) -> Evidence:
    """Read alignments of the reads that built an assembly, one file for each library, into an evidence file.

    `shard` is a number from 0, and how many there are. Each reads its range of contigs, and the first also reads the
    unplaced reads. All estimate the libraries from the same sample.
    """
    with open_sample(fasta, bams, target.parent, threads) as sample:
        strays = StrayKmers()
        for reader in sample.readers if shard[0] == 0 else []:
            strays.add_reads(reader)
        scanner = Scanner(sample, recurring_kmers(sample.assembly, strays.strike_out, threads))
        with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
            _write_evidence(scanner, strays, shard, EvidenceWriter(archive), threads)
    return read_evidence(target)
