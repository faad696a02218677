"""Binnings that are tables and not FASTA: DAS Tool's contig-to-bin tables, and CAMI's binning files."""

from collections.abc import Mapping
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import read_records

_HEADER_WORDS = {"contig", "contig_id", "contigname", "scaffold", "sequenceid", "sequence_id"}


def text_lines(path: Path) -> list[str]:
    try:
        return [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError as error:
        raise AuditError(f"{path}: is not UTF-8 text") from error


def read_binning(path: Path) -> dict[str, list[str]]:
    """Each bin's contigs, whose names end at their first space as in FASTA."""
    lines = [line for line in text_lines(path) if not line.startswith("#")]
    tags = [line.upper() for line in lines if line.startswith("@")]
    if sum(tag.startswith("@SAMPLEID") for tag in tags) > 1:
        raise AuditError(f"{path}: holds several samples. Give each its own file.")
    columns = next((tag[2:].split("\t") for tag in tags if tag.startswith("@@")), None)
    if columns and "BINID" not in columns:
        raise AuditError(f"{path}: has no BINID column, so it is a taxonomic binning and not one of genomes")
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines if not line.startswith("@")]
    width, place = (len(columns), columns.index("BINID")) if columns else (2, 1)
    bins: dict[str, list[str]] = {}
    for number, row in enumerate(rows):
        if not place < len(row) <= width or not row[place]:
            raise AuditError(f"{path}: should have a contig, a tab and its bin on each line, but has {' '.join(row)!r}")
        if "/" in row[place]:
            raise AuditError(f"{path}: the bin '{row[place]}' could not name a file, since it holds a slash")
        if number or row[0].lower() not in _HEADER_WORDS:
            bins.setdefault(row[place], []).append(row[0].split()[0])
    if not bins:
        raise AuditError(f"{path}: puts no contig in a bin")
    return bins


def write_binned(assembly: Path, targets: Mapping[str, list[Path]]) -> None:
    """Add each contig that `targets` names to its files."""
    waiting = dict(targets)
    for header, sequence in read_records(assembly):
        for target in waiting.pop(next(iter(header.split()), ""), []):
            with target.open("a", encoding="utf-8") as handle:
                handle.write(f">{header}\n{sequence}\n")
    if waiting:
        raise AuditError(f"{assembly}: has no contig '{min(waiting)}', which the binning table names")
