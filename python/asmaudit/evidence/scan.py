"""The evidence pass: each alignment file is read once, a window of the assembly at a time."""

import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.bridges import add_bridges
from asmaudit.evidence.consensus import TOTALS, Consensus, call_bases, total_bases
from asmaudit.evidence.kmers import hash_kmers
from asmaudit.evidence.long_windows import (
    LONG_MEASURE_NAMES,
    REACHES,
    count_spanning,
    find_long_candidates,
    measure_long,
)
from asmaudit.evidence.missing import StrayKmers
from asmaudit.evidence.reads import Edits, Tally, thin_reads
from asmaudit.evidence.sample import OpenSample, open_sample
from asmaudit.evidence.seen import Seen, Window, read_window, window_batches
from asmaudit.evidence.sequence import add_sequence, recurring_kmers
from asmaudit.evidence.store import (
    LONG,
    MOST_DEPTH,
    SHORT,
    Evidence,
    EvidenceWriter,
    Summary,
    longest_units,
    narrowed,
    read_evidence,
)
from asmaudit.evidence.tracks import BIN, add_reads, empty_tracks, sum_ranges
from asmaudit.evidence.windows import MEASURE_NAMES, find_candidates, measure
from asmaudit.files import atomic
from asmaudit.inputs.alignments import REMAP_HINT
from asmaudit.inputs.assembly import Assembly
from asmaudit.parallel import ordered_map
from asmaudit.progress import progress

FEWEST_READS_TO_REFUSE = 10
MOST_CONTRADICTIONS = 0.005
MOST_MISMATCHES = 0.3
WAYS_OUT = (Tally.CIRCLING, Tally.LINKING, Tally.LEAVING)
ALL_TOTALS = [*TOTALS, "long_depth_sum"]
# Short reads' windows also say how many long reads pass them.
MEASURES = {SHORT: [*MEASURE_NAMES, "long_spanning"], LONG: list(LONG_MEASURE_NAMES)}


class Scanned(NamedTuple):
    """One window. `tallies` is by file, and `candidates` has each kind's positions on the contig and measures."""

    contig: int
    totals: np.ndarray
    tallies: np.ndarray
    candidates: dict[str, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Scanner:
    sample: OpenSample
    recurring: np.ndarray

    def _short_candidates(
        self, seen: Seen, reads: np.ndarray, edits: Edits, consensus: Consensus
    ) -> tuple[np.ndarray, np.ndarray]:
        codes, bounds = seen.codes, seen.bounds
        if (
            consensus.depth[bounds[0] : bounds[1]].mean() > MOST_DEPTH
            and (usual := np.median(consensus.depth)) > MOST_DEPTH
        ):
            reads = thin_reads(reads, MOST_DEPTH / float(usual))
            consensus = call_bases(reads, edits, len(codes))
        tracks = empty_tracks(len(codes))
        add_reads(tracks, reads, edits, consensus)
        add_bridges(tracks, reads, edits, consensus.is_shared, bounds[2:], *longest_units(self.sample.libraries))
        add_sequence(tracks, codes, hash_kmers(codes), self.recurring)
        sum_ranges(tracks)
        bins = find_candidates(tracks, bounds)
        positions = BIN * bins + BIN // 2
        spanning = count_spanning(seen.long[0].pieces, positions, REACHES[1], bounds[2:]) if seen.long else 0 * bins
        return positions, np.column_stack([measure(tracks, bins), spanning.astype(np.float32)])

    def _scan_window(self, window: Window) -> Scanned:
        """Where there are both kinds of read, the short ones say which bases are right."""
        seen = read_window(self.sample, window)
        totals, candidates = np.zeros(len(ALL_TOTALS), np.int64), {}
        if seen.long:
            totals[:-1] = total_bases(seen.long[1], seen.codes, seen.bounds)
            totals[-1] = totals[0]
            positions = find_long_candidates(seen.long[0].pieces, *seen.bounds[:2])
            candidates[LONG] = positions, measure_long(*seen.long, seen.codes, positions, seen.bounds[2:])
        if seen.short:
            totals[:-1] = total_bases(seen.short[2], seen.codes, seen.bounds)
            totals[0] += totals[-1]
            candidates[SHORT] = self._short_candidates(seen, *seen.short)
        placed = {kind: (seen.origin + at, narrowed(measures)) for kind, (at, measures) in candidates.items()}
        return Scanned(window.contig, totals, seen.tallies, placed)

    def scan(self, batch: list[Window]) -> list[Scanned]:
        return list(map(self._scan_window, batch))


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
    totals = np.zeros((len(assembly.names), len(ALL_TOTALS)), np.int64)
    tallies = np.zeros((len(assembly.names), len(readers), len(Tally)), np.int64)
    batch_count = sum(1 for _ in window_batches(assembly.lengths))
    first, last = (batch_count * (shard[0] + step) // shard[1] for step in (0, 1))
    batches = islice(window_batches(assembly.lengths), first, last)
    # Closing joins the threads, which must end before the readers that they use are freed.
    with closing(ordered_map(scanner.scan, batches, threads)) as results:
        for scanned in chain.from_iterable(progress(results, "Reading alignments", last - first)):
            totals[scanned.contig] += scanned.totals
            tallies[scanned.contig] += scanned.tallies
            for kind, (positions, measures) in scanned.candidates.items():
                writer.add_windows(
                    kind, np.column_stack([np.full(len(positions), scanned.contig), positions]), measures
                )
    for number, reader in enumerate(readers):
        _refuse_other_sequence(reader.alignments.source, assembly, tallies[:, number])

    kept_unmapped = strays.unmapped_reads > 0
    summary = Summary(
        libraries=scanner.sample.libraries,
        library_reads=tallies[..., Tally.READS].sum(axis=0).tolist(),
        measures=MEASURES,
        unplaced_reads=strays.reads if kept_unmapped else None,
        missing_bases=strays.missing_bases() if kept_unmapped else None,
    )
    is_long = np.array([library.is_long for library in summary.libraries], bool)
    short, long = tallies[:, ~is_long].sum(axis=1), tallies[:, is_long].sum(axis=1)
    counts = {f"{tally.name.lower()}_reads": short[:, tally] for tally in (Tally.ORPHAN, Tally.IMPROPER, *WAYS_OUT)}
    counts |= {f"long_{tally.name.lower()}_reads": long[:, tally] for tally in WAYS_OUT}
    counts["dangling_bases"] = long[:, Tally.DANGLING_BASES]
    facts = {"contig": assembly.names, "length": assembly.lengths, "is_called_circle": assembly.is_called_circle}
    writer.finish(summary, pd.DataFrame(facts | counts).join(pd.DataFrame(totals, columns=ALL_TOTALS)))


def gather_evidence(
    fasta: Path, bams: Sequence[Path], target: Path, threads: int = 1, shard: tuple[int, int] = (0, 1)
) -> Evidence:
    """Read alignments of the reads that built an assembly, one file for each library, into an evidence file.

    `shard` is a number from 0, and how many there are. Each reads its range of contigs, and the first also reads the
    unplaced reads. All estimate the libraries from the same sample.
    """
    with open_sample(fasta, bams, target.parent, threads) as sample:
        strays = StrayKmers(sample.libraries)
        for reader, library in zip(sample.readers, sample.libraries, strict=True) if shard[0] == 0 else []:
            strays.add_reads(reader, library)
        scanner = Scanner(sample, recurring_kmers(sample.assembly, strays.strike_out, threads))
        with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
            _write_evidence(scanner, strays, shard, EvidenceWriter(archive), threads)
    return read_evidence(target)
