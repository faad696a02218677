"""The evidence file: all that later steps know of the reads. docs/architecture.md gives the layout."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.inputs.reads import LONGEST_READS, SHORTEST_READS

FORMAT_VERSION = 3
BATCH_WINDOWS = 4000
# Deeper reads are thinned to this before windows are measured: among thousands, one would bridge anything by chance.
MOST_DEPTH = 60


class Library(NamedTuple):
    """The insert figures are 0 where pairs cannot be used: single-end reads, or a library unlike those trained on."""

    read_length: int
    insert_median: int
    insert_spread: int
    insert_limit: int


def longest_units(libraries: list[Library]) -> tuple[int, int]:
    """The read length and the insert size that bridges are measured against."""
    lengths, inserts = [library.read_length for library in libraries], [library.insert_median for library in libraries]
    return max([1, *lengths]), max(inserts, default=0)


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
    measures: list[str]
    unplaced_reads: int | None
    missing_bases: int | None

    @property
    def main_library(self) -> Library:
        """The one with most reads."""
        return max(zip(self.library_reads, self.libraries, strict=True))[1]

    @property
    def unsupported(self) -> str | None:
        """Why no model may judge these reads, if that is so."""
        lengths = [
            library.read_length for library, reads in zip(self.libraries, self.library_reads, strict=True) if reads
        ]
        if not lengths:
            return "no read is mapped" if self.libraries else "no reads were given"
        if max(lengths) > LONGEST_READS:
            return f"reads longer than {LONGEST_READS} bp are not supported"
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
        self._batches = 0
        self._places: list[np.ndarray] = []
        self._measures: list[np.ndarray] = []

    def _write_array(self, name: str, array: np.ndarray) -> None:
        with self._archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.save(member, array)

    def add_windows(self, places: np.ndarray, measures: np.ndarray) -> None:
        """`places` has a row of (contig number, position) for each row of `measures`."""
        if len(places):
            self._places.append(places)
            self._measures.append(measures)
        if sum(map(len, self._places)) >= BATCH_WINDOWS:
            self._flush()

    def _flush(self) -> None:
        if self._places:
            self._write_array(f"places/{self._batches}", np.vstack(self._places))
            self._write_array(f"measures/{self._batches}", np.vstack(self._measures))
            self._batches += 1
            self._places, self._measures = [], []

    def finish(self, summary: Summary, contigs: pd.DataFrame) -> None:
        self._flush()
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
    batches: int

    @property
    def depths(self) -> pd.Series:
        """Each contig's mean depth, outside its gaps; NaN if no reads were given."""
        if not self.summary.libraries:
            return pd.Series(np.nan, self.contigs.index)
        return self.contigs["depth_sum"] / (self.contigs["length"] - self.contigs["gap_bases"]).clip(lower=1)

    def stored_batches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        with np.load(self.path) as archive:
            for batch in range(self.batches):
                yield archive[f"places/{batch}"], archive[f"measures/{batch}"]

    def windows(self) -> Iterator[Windows]:
        """Batches of candidate windows, in assembly order."""
        for places, measures in self.stored_batches():
            columns = dict(zip(self.summary.measures, measures.T.astype(np.float32, order="C"), strict=True))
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
    counted = contigs.columns.drop(["contig", "length"])
    contigs[counted] = sum(part.contigs[counted].to_numpy() for part in parts)
    reads = np.sum([part.summary.library_reads for part in parts], axis=0).tolist()
    with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
        writer = EvidenceWriter(archive)
        for part in parts:
            for places, measures in part.stored_batches():
                writer.add_windows(places, measures)
        writer.finish(replace(parts[0].summary, library_reads=reads), contigs)
