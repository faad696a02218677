"""REAPR's findings without REAPR. Notes on each base go to disk, since the limits depend on all of them."""

import os
import tempfile
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.evidence import htslib
from asmaudit.evidence.seen import Window, window_batches
from asmaudit.inputs.assembly import Assembly
from asmaudit.inputs.bases import UNKNOWN
from asmaudit.parallel import ordered_map
from asmaudit.score.evaldna import fcd
from asmaudit.score.evaldna.failures import Limits, check_bases, check_windows, failing_regions, trailing_gc
from asmaudit.score.evaldna.gaps import find_gaps
from asmaudit.score.evaldna.inserts import Inserts
from asmaudit.score.evaldna.metrics import RECORD_COLUMNS, Findings
from asmaudit.score.evaldna.pileup import NOTES, Note, Pileup, pile_up
from asmaudit.score.evaldna.records import Sequence

GC_SAMPLE = 1_000_000
LOWESS_SPAN = 2 / 3
_NOTE_BYTES = 2 * NOTES


@dataclass(frozen=True)
class Noted:
    assembly: Assembly
    inserts: Inserts
    descriptor: int

    def notes(self, contig: int, start: int, end: int) -> np.ndarray:
        place = _NOTE_BYTES * (self.assembly.offsets[contig] + start)
        return np.frombuffer(os.pread(self.descriptor, _NOTE_BYTES * (end - start), place), np.int16).reshape(-1, NOTES)

    def gc(self, contig: int, start: int, end: int) -> np.ndarray:
        origin = max(start - self.inserts.usual, 0)
        return trailing_gc(self.assembly.codes(contig, origin, end), self.inserts.usual + 1)[start - origin :]

    def fcd_cutoff(self) -> int:
        usual, window, lengths = self.inserts.usual, fcd.error_window(self.inserts), self.assembly.lengths
        histogram = np.zeros(fcd.LARGEST_ERROR // 2 + 1, np.int64)
        for contig in np.argsort(-lengths, kind="stable"):
            if lengths[contig] > 2 * usual + window and histogram.sum() < fcd.MOST_WINDOWS:
                end = min(lengths[contig] - usual, 2 * fcd.MOST_WINDOWS * fcd.WINDOW_STEP)
                fcd.add_windows(histogram, self.notes(contig, usual - 1, end)[:, Note.FCD], window)
        return fcd.error_cutoff(histogram) if histogram.any() else fcd.LARGEST_ERROR

    def repeat_depths(self) -> np.ndarray:
        """Twice the mean above a curve of depth on GC: LOWESS, as in REAPR, but without its rounds against outliers."""
        counts, sums, usual = np.zeros(101), np.zeros(101), self.inserts.usual
        for contig in np.flatnonzero(self.assembly.lengths >= 3 * usual).tolist():
            if (wanted := GC_SAMPLE - int(counts.sum())) > 0:
                place = contig, usual, min(int(self.assembly.lengths[contig]) - usual, usual + wanted)
                is_base, gc = self.assembly.codes(*place) != UNKNOWN, self.gc(*place)
                counts += np.bincount(gc, is_base, 101)
                sums += np.bincount(gc, is_base * self.notes(*place)[:, Note.INNER_DEPTH], 101)
        if not sums.any():
            return np.full(101, np.inf)
        seen, curve = np.flatnonzero(counts), []
        for percentage in seen:
            distances = np.abs(seen - percentage)
            reach = np.quantile(distances, LOWESS_SPAN, weights=counts[seen], method="inverted_cdf") + 0.5
            weights = np.sqrt(counts[seen] * (1 - (distances / reach) ** 3).clip(min=0) ** 3)
            terms = np.column_stack([weights, weights * (seen - percentage)])
            curve.append(np.linalg.lstsq(terms, weights * sums[seen] / counts[seen])[0][0])
        return np.asarray(np.interp(np.arange(101), seen, curve) + 2 * sums.sum() / counts.sum())

    def failures(self, window: Window, limits: Limits) -> tuple[list[tuple[int, int, int]], int]:
        """The window's failing regions, and its number of error-free bases."""
        contig, start, end = window
        length = int(self.assembly.lengths[contig])
        place = contig, start, min(end + max(limits.fcd_window, 100), length)
        failed, is_error_free = check_bases(self.notes(*place), self.assembly.codes(*place), self.gc(*place), limits)
        # REAPR's windows never take in a sequence's last base.
        regions = failing_regions(failed[: length - 1 - start], end - start, check_windows(limits))
        moved = [(check, start + first, start + last) for check, first, last in regions]
        return moved, int(is_error_free[: end - start].sum())


def _least_depth(depth_sums: np.ndarray) -> int:
    bases, total, squares = depth_sums
    mean, spread = total / max(bases, 1), np.sqrt(max(squares * bases - total**2, 0)) / max(bases, 1)
    margin = round(mean + 0.5, 2) - 4 * round(spread, 2)
    return int(margin) if margin > 0 else 1


def _each_window[Result](
    function: Callable[[Window], Result], assembly: Assembly, threads: int
) -> Generator[tuple[int, Result]]:
    def whole_batch(batch: list[Window]) -> list[tuple[int, Result]]:
        return [(window.contig, function(window)) for window in batch]

    with closing(ordered_map(whole_batch, window_batches(assembly.lengths), threads)) as batches:
        for batch in batches:
            yield from batch


def find_errors(reader: htslib.Reader, assembly: Assembly, inserts: Inserts, work: Path, threads: int) -> Findings:
    ids, gaps = reader.alignments.reference_ids, [find_gaps(assembly, contig) for contig in range(len(assembly.names))]

    def pile(window: Window) -> Pileup:
        with reader.query(ids[window.contig], max(window.start - inserts.longest, 0), window.end) as query:
            return pile_up(query, window.start, window.end, gaps[window.contig], inserts)

    strays: list[list[np.ndarray]] = [[np.zeros((0, 4), np.int64)] for _ in gaps]
    failing: list[list[tuple[int, int, int]]] = [[] for _ in gaps]
    depth_sums, error_free = np.zeros(3), np.zeros(len(gaps), int)
    has_reads = np.zeros(len(gaps), bool)
    with tempfile.TemporaryFile(dir=work) as store:
        with closing(_each_window(pile, assembly, threads)) as pileups:
            for contig, pileup in pileups:
                store.write(pileup.notes.data)
                strays[contig].append(pileup.strays)
                has_reads[contig] |= pileup.notes[:, [Note.FORWARD_DEPTH, Note.REVERSE_DEPTH]].any()
                depth_sums += pileup.depth_sums
        store.flush()
        noted = Noted(assembly, inserts, store.fileno())
        limits = Limits(noted.fcd_cutoff(), fcd.error_window(inserts), _least_depth(depth_sums), noted.repeat_depths())
        for contig, (regions, count) in _each_window(lambda window: noted.failures(window, limits), assembly, threads):
            # REAPR never comes to a sequence that has no reads.
            failing[contig] += regions if has_reads[contig] else []
            error_free[contig] += count
    records = [
        (name, *record)
        for contig, (name, length) in enumerate(zip(assembly.names, assembly.lengths.tolist(), strict=True))
        for record in Sequence(length, ids[contig], gaps[contig], np.vstack(strays[contig]), inserts).records(
            failing[contig]
        )
    ]
    return Findings(pd.DataFrame(records, columns=RECORD_COLUMNS), pd.Series(error_free, assembly.names))
