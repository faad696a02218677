"""The evidence pass: each alignment file is read once, a window of the assembly at a time."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.bridges import add_bridges
from asmaudit.evidence.consensus import TOTALS, call_bases, total_bases
from asmaudit.evidence.kmers import hash_kmers
from asmaudit.evidence.missing import StrayKmers
from asmaudit.evidence.reads import Tally, decode_reads, join_libraries, thin_reads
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
from asmaudit.evidence.tracks import BIN, Track, add_reads, sum_ranges
from asmaudit.evidence.windows import MEASURE_NAMES, REACH, TILE, find_candidates, measure
from asmaudit.files import atomic
from asmaudit.inputs.alignments import REMAP_HINT
from asmaudit.inputs.assembly import Assembly
from asmaudit.parallel import batched_by_size, ordered_map
from asmaudit.progress import progress

WINDOW = 1000 * TILE
# A short read that touches a track we use lies wholly within this margin, so all of its edits are seen.
MARGIN = REACH + 2500
FEWEST_READS_TO_REFUSE = 10
MOST_CONTRADICTIONS = 0.005
MOST_MISMATCHES = 0.3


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


def _batches(lengths: np.ndarray) -> Iterator[list[Window]]:
    """Long contigs are split and short ones grouped."""
    windows = (
        Window(contig, start, min(start + WINDOW, length))
        for contig, length in enumerate(lengths.tolist())
        for start in range(0, length, WINDOW)
    )
    return batched_by_size(windows, lambda window: window.end - window.start, WINDOW)


@dataclass(frozen=True)
class Scanner:
    sample: OpenSample
    strays: StrayKmers
    recurring: np.ndarray

    def _scan_window(self, window: Window) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        assembly, readers, libraries = self.sample.assembly, self.sample.readers, self.sample.libraries
        length = int(assembly.lengths[window.contig])
        origin, end = max(window.start - MARGIN, 0), min(window.end + MARGIN, length)
        bounds = (window.start - origin, window.end - origin, -origin, length - origin)
        codes = assembly.codes(window.contig, origin, end)
        tallies = np.zeros((len(readers), len(Tally)), np.int64)
        tables = []
        for reader, library, tally in zip(readers, libraries, tallies, strict=True):
            with reader.query(reader.alignments.reference_ids[window.contig], origin, end) as query:
                lengths = reader.alignments.reference_lengths
                tables.append(decode_reads(query, library, lengths, codes, origin, (window.start, window.end), tally))
        reads, edits = join_libraries(tables)
        consensus = call_bases(reads, edits, len(codes))
        totals = total_bases(consensus, codes, bounds)
        if totals[0] > MOST_DEPTH * (window.end - window.start) and (usual := np.median(consensus.depth)) > MOST_DEPTH:
            reads = thin_reads(reads, MOST_DEPTH / float(usual))
            consensus = call_bases(reads, edits, len(codes))
        hashes = hash_kmers(codes)
        self.strays.strike_out(hashes)

        tracks = np.zeros((-(-len(codes) // BIN) + 1, len(Track)), np.int32)
        add_reads(tracks, reads, edits, consensus)
        add_bridges(tracks, reads, edits, consensus.is_shared, bounds[2:], *longest_units(libraries))
        add_sequence(tracks, codes, hashes, self.recurring)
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


def _write_evidence(scanner: Scanner, writer: EvidenceWriter, threads: int) -> None:
    assembly, readers = scanner.sample.assembly, scanner.sample.readers
    totals = np.zeros((len(assembly.names), len(TOTALS)), np.int64)
    tallies = np.zeros((len(assembly.names), len(readers), len(Tally)), np.int64)
    batch_count = sum(1 for _ in _batches(assembly.lengths))
    # Closing joins the threads, which must end before the readers that they use are freed.
    with closing(ordered_map(scanner.scan, _batches(assembly.lengths), threads)) as results:
        for scanned in progress(results, "Reading alignments", batch_count):
            np.add.at(totals, scanned.contigs, scanned.totals)
            np.add.at(tallies, scanned.contigs, scanned.tallies)
            writer.add_windows(scanned.places, scanned.measures)
    for number, reader in enumerate(readers):
        _refuse_other_sequence(reader.alignments.source, assembly, tallies[:, number])

    orphans = int(tallies[..., Tally.ORPHANS].sum())
    kept_unmapped = scanner.strays.unmapped_reads > 0
    summary = Summary(
        libraries=scanner.sample.libraries,
        library_reads=tallies[..., Tally.READS].sum(axis=0).tolist(),
        measures=list(MEASURE_NAMES),
        unplaced_reads=scanner.strays.reads + orphans if kept_unmapped else None,
        missing_bases=scanner.strays.missing_bases() if kept_unmapped else None,
    )
    contigs = pd.DataFrame({"contig": assembly.names, "length": assembly.lengths})
    writer.finish(summary, contigs.join(pd.DataFrame(totals, columns=list(TOTALS))))


def gather_evidence(fasta: Path, bams: Sequence[Path], target: Path, threads: int = 1) -> Evidence:
    """Read alignments of the reads that built an assembly, one file for each library, into an evidence file."""
    with open_sample(fasta, bams, target.parent, threads) as sample:
        strays = StrayKmers()
        for reader in sample.readers:
            strays.add_reads(reader)
        scanner = Scanner(sample, strays, recurring_kmers(sample.assembly, threads))
        with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
            _write_evidence(scanner, EvidenceWriter(archive), threads)
    return read_evidence(target)
