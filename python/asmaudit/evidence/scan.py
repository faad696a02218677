"""The evidence pass: each alignment file is read once, a window of the assembly at a time."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.htslib import Reader
from asmaudit.evidence.library import estimate_library
from asmaudit.evidence.missing import StrayKmers
from asmaudit.evidence.store import Evidence, EvidenceWriter, Library, Summary, read_evidence
from asmaudit.evidence.tracks import Tally, Track, fill_tracks, finish_tracks
from asmaudit.evidence.windows import MEASURE_NAMES, REACH, TILE, TOTALS, find_candidates, measure, total_tracks
from asmaudit.files import atomic, scratch
from asmaudit.inputs.alignments import REMAP_HINT, prepare_alignments
from asmaudit.inputs.assembly import Assembly, open_assembly
from asmaudit.parallel import ordered_map
from asmaudit.progress import progress

WINDOW = 2000 * TILE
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
    """Long contigs are split and short ones grouped, so that threads get even shares."""
    batch: list[Window] = []
    size = 0
    for contig, length in enumerate(lengths.tolist()):
        for start in range(0, length, WINDOW):
            batch.append(Window(contig, start, min(start + WINDOW, length)))
            size += batch[-1].end - start
            if size >= WINDOW:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


@dataclass(frozen=True)
class Scanner:
    assembly: Assembly
    readers: list[Reader]
    libraries: list[Library]
    strays: StrayKmers

    def tracks(self, window: Window) -> tuple[np.ndarray, int, np.ndarray]:
        """The window's tracks with a margin, the contig position that they begin at, and each file's tallies."""
        length = int(self.assembly.lengths[window.contig])
        origin, end = max(window.start - MARGIN, 0), min(window.end + MARGIN, length)
        codes = self.assembly.codes(window.contig, origin, end)
        tracks = np.zeros((len(Track), len(codes) + 1), np.int32)
        tallies = np.zeros((len(self.readers), len(Tally)), np.int64)
        for reader, library, tally in zip(self.readers, self.libraries, tallies, strict=True):
            with reader.query(reader.alignments.reference_ids[window.contig], origin, end) as query:
                fill_tracks(query, library, codes, origin, length, (window.start, window.end), tracks, tally)
        finish_tracks(tracks, codes)
        self.strays.strike_out(codes)
        return tracks, origin, tallies

    def scan(self, batch: list[Window]) -> Scanned:
        totals, tallies, places, measures = [], [], [], []
        for window in batch:
            tracks, origin, tally = self.tracks(window)
            contig_end = int(self.assembly.lengths[window.contig]) - origin
            bounds = (window.start - origin, window.end - origin, -origin, contig_end)
            positions = find_candidates(tracks, *bounds)
            totals.append(total_tracks(tracks, *bounds))
            tallies.append(tally)
            places.append(np.column_stack([np.full(len(positions), window.contig), positions + origin]))
            measures.append(measure(tracks, positions))
        contigs = np.array([window.contig for window in batch])
        return Scanned(contigs, np.array(totals), np.array(tallies), np.vstack(places), np.vstack(measures))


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
    assembly = scanner.assembly
    totals = np.zeros((len(assembly.names), len(TOTALS)), np.int64)
    tallies = np.zeros((len(assembly.names), len(scanner.readers), len(Tally)), np.int64)
    batch_count = sum(1 for _ in _batches(assembly.lengths))
    # Closing joins the threads, which must end before the readers that they use are freed.
    with closing(ordered_map(scanner.scan, _batches(assembly.lengths), threads)) as results:
        for scanned in progress(results, "Reading alignments", batch_count):
            np.add.at(totals, scanned.contigs, scanned.totals)
            np.add.at(tallies, scanned.contigs, scanned.tallies)
            writer.add_windows(scanned.places, scanned.measures)
    for number, reader in enumerate(scanner.readers):
        _refuse_other_sequence(reader.alignments.source, assembly, tallies[:, number])

    orphans = int(tallies[..., Tally.ORPHANS].sum())
    kept_unmapped = scanner.strays.unmapped_reads > 0
    summary = Summary(
        libraries=scanner.libraries,
        library_reads=tallies[..., Tally.READS].sum(axis=0).tolist(),
        measures=list(MEASURE_NAMES),
        unplaced_reads=scanner.strays.reads + orphans if kept_unmapped else None,
        missing_bases=scanner.strays.missing_bases() if kept_unmapped else None,
    )
    contigs = pd.DataFrame({"contig": assembly.names, "length": assembly.lengths})
    writer.finish(summary, contigs.join(pd.DataFrame(totals, columns=list(TOTALS))))


def gather_evidence(fasta: Path, bams: Sequence[Path], target: Path, threads: int = 1) -> Evidence:
    """Read alignments of the reads that built an assembly, one file for each library, into an evidence file."""
    for number, bam in enumerate(bams):
        if bam.resolve() in map(Path.resolve, bams[:number]):
            raise AuditError(f"{bam}: is given twice, which would double its depth")
    with ExitStack() as stack:
        work = stack.enter_context(scratch(target.parent))
        assembly = stack.enter_context(open_assembly(fasta, work))
        prepared = [prepare_alignments(bam, assembly, work / str(number), threads) for number, bam in enumerate(bams)]
        readers = [stack.enter_context(Reader(alignments)) for alignments in prepared]
        strays = StrayKmers()
        for reader in readers:
            strays.add_reads(reader)
        scanner = Scanner(assembly, readers, [estimate_library(reader, assembly) for reader in readers], strays)
        with atomic(target) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            _write_evidence(scanner, EvidenceWriter(archive), threads)
    return read_evidence(target)
