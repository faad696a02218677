"""The evidence file: all that later steps know of the reads. docs/architecture.md gives the layout."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.inputs.reads import LONGEST_READS, SHORTEST_READS

FORMAT_VERSION = 1


class Library(NamedTuple):
    """The insert figures are 0 where pairs cannot be used: single-end reads, or not a short inward-facing library."""

    read_length: int
    insert_median: int
    insert_spread: int
    insert_limit: int


@dataclass(frozen=True)
class Summary:
    """`library_reads` counts each library's mapped reads. The last two are None if the BAMs kept no unmapped read."""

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


class EvidenceWriter:
    """Windows go to disk as they come."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._batches = 0

    def _write_array(self, name: str, array: np.ndarray) -> None:
        with self._archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.save(member, array)

    def add_windows(self, places: np.ndarray, measures: np.ndarray) -> None:
        """`places` has a row of (contig number, position) for each row of `measures`."""
        if len(places):
            self._write_array(f"places/{self._batches}", places)
            self._write_array(f"measures/{self._batches}", measures)
            self._batches += 1

    def finish(self, summary: Summary, contigs: pd.DataFrame) -> None:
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

    def windows(self) -> Iterator[pd.DataFrame]:
        """Batches of candidate windows, in assembly order: `contig` (its row number), `position` and the measures."""
        with np.load(self.path) as archive:
            for batch in range(self.batches):
                places = pd.DataFrame(archive[f"places/{batch}"], columns=["contig", "position"])
                yield places.join(pd.DataFrame(archive[f"measures/{batch}"], columns=self.summary.measures))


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
