"""The evidence file: all that later steps know of the reads. docs/architecture.md gives the layout."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.inputs.reads import LONGEST_READS, SHORTEST_LONG_READS, SHORTEST_READS

FORMAT_VERSION = 4
# Each kind of read has candidate windows of its own.
SHORT, LONG = READ_KINDS = ("short", "long")
BATCH_WINDOWS = 4000
# Deeper reads are thinned to this before windows are measured: among thousands, one would bridge anything by chance.
MOST_DEPTH = 60


class Library(NamedTuple):
    """The insert figures are 0 where pairs cannot be used: single-end reads, or a library unlike those trained on.

    The last two are estimated for long reads alone.
    """

    read_length: int
    insert_median: int
    insert_spread: int
    insert_limit: int
    error_rate: float = 0.0
    depth: float = 0.0

    @property
    def is_long(self) -> bool:
        return self.read_length >= SHORTEST_LONG_READS


def longest_units(libraries: list[Library]) -> tuple[int, int]:
    """The length of short reads and the insert size that bridges are measured against."""
    lengths = [library.read_length for library in libraries if not library.is_long]
    return max([1, *lengths]), max((library.insert_median for library in libraries), default=0)


def narrowed(measures: np.ndarray) -> np.ndarray:
    """Three figures are enough for counts of reads, and halve the file."""
    largest = float(np.finfo(np.float16).max)
    return np.asarray(measures.clip(-largest, largest), np.float16)


@dataclass(frozen=True)
class Summary:
    """`library_reads` counts each library's mapped reads. The last two are None if the BAMs kept no unmapped read.

    `unplaced_reads` leaves out those that are filed beside their mate, which each contig counts as its orphans.
    """

    libraries: list[Library]
    library_reads: list[int]
    measures: dict[str, list[str]]
    unplaced_reads: int | None
    missing_bases: int | None

    @property
    def main_library(self) -> Library:
        """The one with most reads, and of short ones if there are any."""
        return max(zip(self.library_reads, self.libraries, strict=True), key=lambda pair: (not pair[1].is_long, pair))[
            1
        ]

    @property
    def has_long_reads(self) -> bool:
        return any(library.is_long for library in self.libraries)

    @property
    def unsupported(self) -> str | None:
        """Why no model may judge these reads, if that is so."""
        lengths = [
            library.read_length for library, reads in zip(self.libraries, self.library_reads, strict=True) if reads
        ]
        if not lengths:
            return "no read is mapped" if self.libraries else "no reads were given"
        if any(LONGEST_READS < length < SHORTEST_LONG_READS for length in lengths):
            return f"reads of {LONGEST_READS}-{SHORTEST_LONG_READS} bp are not supported"
        if min(lengths) < SHORTEST_READS:
            return f"reads shorter than {SHORTEST_READS} bp are not supported"
        return None


class Windows(NamedTuple):
    """`contigs` holds row numbers of `Evidence.contigs`."""

    contigs: np.ndarray
    positions: np.ndarray
    measures: dict[str, np.ndarray]


class EvidenceWriter:
    """Windows go to disk in batches, so that memory does not grow with the assembly."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._batches, self._rows = dict.fromkeys(READ_KINDS, 0), dict.fromkeys(READ_KINDS, 0)
        self._waiting: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {kind: [] for kind in READ_KINDS}

    def _write_array(self, name: str, array: np.ndarray) -> None:
        with self._archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.save(member, array)

    def add_windows(self, kind: str, places: np.ndarray, measures: np.ndarray) -> None:
        """`places` has a row of (contig number, position) for each row of `measures`."""
        if len(places):
            self._waiting[kind].append((places, measures))
            self._rows[kind] += len(places)
        if self._rows[kind] >= BATCH_WINDOWS:
            self._flush(kind)

    def _flush(self, kind: str) -> None:
        if self._waiting[kind]:
            for name, parts in zip(("places", "measures"), zip(*self._waiting[kind], strict=True), strict=True):
                self._write_array(f"{kind}/{name}/{self._batches[kind]}", np.vstack(parts))
            self._batches[kind] += 1
            self._waiting[kind], self._rows[kind] = [], 0

    def finish(self, summary: Summary, contigs: pd.DataFrame) -> None:
        for kind in READ_KINDS:
            self._flush(kind)
        counts = contigs.drop(columns="contig")
        self._write_array("contigs", counts.to_numpy(np.int64))
        header = {
            "format_version": FORMAT_VERSION,
            "summary": vars(summary),
            "batches": self._batches,
            "contig_columns": list(counts),
            "contig_names": list(contigs["contig"]),
        }
        with self._archive.open("header.json", "w", force_zip64=True) as member:
            member.write(json.dumps(header).encode())


@dataclass(frozen=True)
class Evidence:
    path: Path
    summary: Summary
    contigs: pd.DataFrame
    batches: dict[str, int]

    @property
    def depths(self) -> pd.Series:
        """Each contig's mean depth, outside its gaps; NaN if no reads were given."""
        if not self.summary.libraries:
            return pd.Series(np.nan, self.contigs.index)
        return self._per_base("depth_sum")

    @property
    def long_depths(self) -> pd.Series:
        """The part of that which is long reads."""
        return self._per_base("long_depth_sum")

    def _per_base(self, column: str) -> pd.Series:
        return self.contigs[column] / (self.contigs["length"] - self.contigs["gap_bases"]).clip(lower=1)

    def stored_batches(self, kind: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        with np.load(self.path) as archive:
            for batch in range(self.batches[kind]):
                yield archive[f"{kind}/places/{batch}"], archive[f"{kind}/measures/{batch}"]

    def windows(self, kind: str = SHORT) -> Iterator[Windows]:
        """Batches of candidate windows, in assembly order."""
        for places, measures in self.stored_batches(kind):
            columns = dict(zip(self.summary.measures[kind], measures.T.astype(np.float32, order="C"), strict=True))
            yield Windows(places[:, 0], places[:, 1], columns)


def read_evidence(path: Path) -> Evidence:
    try:
        with np.load(path) as archive:
            header: dict[str, Any] = json.loads(archive["header.json"])
            if header["format_version"] != FORMAT_VERSION:
                raise AuditError(f"{path}: evidence format {header['format_version']} is not {FORMAT_VERSION}")
            contigs = pd.DataFrame(archive["contigs"], columns=header["contig_columns"])
    except (ValueError, KeyError, zipfile.BadZipFile) as error:
        raise AuditError(f"{path}: is not an asmaudit evidence file") from error
    contigs.insert(0, "contig", header["contig_names"])
    summary = header["summary"] | {"libraries": [Library(*library) for library in header["summary"]["libraries"]]}
    return Evidence(path, Summary(**summary), contigs, header["batches"])


def merge_evidence(shards: Sequence[Path], target: Path) -> None:
    """`shards` are in order."""
    parts = [read_evidence(path) for path in shards]
    contigs = parts[0].contigs.copy()
    counted = contigs.columns.drop(["contig", "length", "is_called_circle"])
    contigs[counted] = sum(part.contigs[counted].to_numpy() for part in parts)
    reads = np.sum([part.summary.library_reads for part in parts], axis=0).tolist()
    with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
        writer = EvidenceWriter(archive)
        for kind, part in product(READ_KINDS, parts):
            for places, measures in part.stored_batches(kind):
                writer.add_windows(kind, places, measures)
        writer.finish(replace(parts[0].summary, library_reads=reads), contigs)
