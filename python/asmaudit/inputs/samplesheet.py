"""Reading a sample sheet into checked samples. docs/usage.md gives the columns."""

import csv
import difflib
import posixpath
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.inputs.bins import bins_in
from asmaudit.inputs.fasta import require_file
from asmaudit.inputs.sample import Sample, find_faults, noting

FILE_COLUMNS = ("assembly", "fastq_1", "fastq_2", "long_reads", "bam", "coverage_bam", "bins")
COLUMNS = ("sample", *FILE_COLUMNS, "long_reads_platform", "binner", "compare")
# Other pipelines' names for our inputs. Passing over such a column would silently leave the input out.
_OTHER_NAMES = {
    **dict.fromkeys(["fasta", "contigs", "scaffolds"], "assembly"),
    **dict.fromkeys(["reads", "fastq", "r1", "read1", "reads_1", "short_reads_1"], "fastq_1"),
    **dict.fromkeys(["r2", "read2", "reads_2", "short_reads_2"], "fastq_2"),
    **dict.fromkeys(["cram", "sam", "alignments"], "bam"),
}
_DELIMITER = re.compile(r"[,;\t]")
# A sample's results go into a folder of its name, beside these.
_RESERVED = {
    ".",
    "..",
    outputs.REPORT_FOLDER,
    outputs.PIPELINE_INFO,
    outputs.ASSEMBLY,
    outputs.BINS,
    outputs.RANKING,
    outputs.EXPORTS,
    outputs.FAILED,
}
LONGEST_ID = 200

Locate = Callable[[str], Path]


class Row(NamedTuple):
    """`cells` has every one of COLUMNS. `surplus` counts filled cells to the right of the header."""

    line: int
    cells: dict[str, str]
    surplus: int


def sample_id(name: str) -> str:
    """The name, percent-encoded so that it holds no dot and is safe in file names and shell commands."""
    return re.sub(r"^-|[^A-Za-z0-9_-]", lambda match: "%" + match[0].encode().hex("%").upper(), name)


def _column_name(cell: str) -> str:
    return re.sub(r"[ -]+", "_", cell.strip(' "').lower())


def _header_faults(header: list[str]) -> list[str]:
    faults = [f"the column '{column}' is there twice" for column in COLUMNS if header.count(column) > 1]
    absent = [column for column in COLUMNS if column not in header]
    for column in header:
        if column not in COLUMNS and (
            meant := difflib.get_close_matches(_OTHER_NAMES.get(column, column), absent, 1, 0.8)
        ):
            faults.append(f"the column '{column}' is unknown: rename it '{meant[0]}' if that is meant")
    return faults


def read_rows(sheet: Path) -> tuple[list[Row], list[str]]:
    """The filled rows under the header, which is the first line that has a `sample` cell, and the header's faults."""
    require_file(sheet)
    try:
        lines = sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        raise AuditError(f"{sheet}: is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    is_header = ["sample" in map(_column_name, _DELIMITER.split(line.strip())) for line in lines]
    if not any(is_header):
        raise AuditError(f"{sheet}: has no header line with a 'sample' column. The columns are {', '.join(COLUMNS)}.")
    above = is_header.index(True)
    delimiter = max(",;\t", key=lines[above].count)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=False)
    rows = []
    try:
        header = [_column_name(cell) for cell in next(reader)]
        for record in reader:
            if any(values := [cell.strip() for cell in record]):
                given = dict(zip(header, values, strict=False))
                cells = {column: given.get(column, "") for column in COLUMNS}
                rows.append(Row(above + reader.line_num, cells, sum(map(bool, values[len(header) :]))))
    except csv.Error as error:
        raise AuditError(f"{sheet}: line {above + reader.line_num} is not CSV ({error})") from error
    return rows, _header_faults(header) + ([] if rows else ["it has no row under the header"])


def _row_faults(row: Row) -> list[str]:
    cells, name = row.cells, row.cells["sample"]
    checks = {
        "has more cells than the header. Put quotes around a value that holds the separator": row.surplus,
        "has no sample name": not name,
        f"'{name}' cannot name a folder of results": name.lower() in _RESERVED or "/" in name,
        "the sample name is too long to go into file names": len(sample_id(name)) > LONGEST_ID,
        "a value holds a tab or a line break": any(re.search(r"[\x00-\x1f]", cell) for cell in cells.values()),
        "names no input": not any(cells[column] for column in FILE_COLUMNS),
        "has fastq_2 but no fastq_1": cells["fastq_2"] and not cells["fastq_1"],
    }
    return [f"line {row.line}: {fault}" for fault, applies in checks.items() if applies]


def _listed(locate: Locate, cell: str, line: str) -> Path:
    """A path in a list file starts from the list's own folder."""
    return locate(line if "://" in line else posixpath.join(cell[: cell.rfind("/") + 1], line))


def _gather(name: str, rows: list[Row], locate: Locate, faults: list[str]) -> Sample:
    """Rows may repeat what other rows of the sample gave, as when only the binner differs."""

    def distinct(*columns: str, among: list[Row] = rows) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(tuple(row.cells[key] for key in columns) for row in among if row.cells[columns[0]]))

    for column in ("assembly", "compare"):
        if len(values := distinct(column)) > 1:
            faults.append(f"its rows give more than one {column}: '{values[0][0]}' and '{values[1][0]}'")
    mapped = distinct("fastq_1", "fastq_2", among=[row for row in rows if row.cells["bam"]])
    sample = Sample(
        name,
        compare=next((value for (value,) in distinct("compare")), ""),
        assembly=next((locate(value) for (value,) in distinct("assembly")), None),
        runs=[[locate(mate) for mate in run if mate] for run in distinct("fastq_1", "fastq_2") if run not in mapped],
        bams=[locate(value) for (value,) in distinct("bam")],
        coverage_bams=[locate(value) for (value,) in distinct("coverage_bam")],
        long_runs={locate(value): platform for value, platform in distinct("long_reads", "long_reads_platform")},
    )
    for value, binner in distinct("bins", "binner"):
        with noting(faults):
            sample.bins += bins_in(locate(value), binner, partial(_listed, locate, value))
    return sample


def check_sheet(sheet: Path, locate: Locate) -> tuple[list[Sample], list[str]]:
    """The samples, and every fault of the sheet and its files. `locate` gives the path that a cell stands for."""
    faults: list[str] = []
    rows: list[Row] = []
    with noting(faults):
        rows, faults = read_rows(sheet)
    groups: dict[str, list[Row]] = {}
    for row in rows:
        faults += _row_faults(row)
        groups.setdefault(row.cells["sample"], []).append(row)
    samples = []
    spellings: dict[str, str] = {}
    for name, group in groups.items():
        own: list[str] = []
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            own.append(f"differs from '{other}' only in case, and some file systems would merge their results")
        samples.append(_gather(name, group, locate, own))
        faults += [f"sample '{name}': {fault}" for fault in own + find_faults(samples[-1])]
    return samples, faults
