"""A sample sheet from the results of nf-core/mag (5.5, and the file names of 2.5) and the read sheet that it ran on."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.inputs.bins import fasta_stem, is_fasta_name
from asmaudit.inputs.fasta import require_file

COLUMNS = [
    "sample",
    "assembly",
    "fastq_1",
    "fastq_2",
    "long_reads",
    "long_reads_platform",
    "bam",
    "coverage_bam",
    "bins",
    "binner",
    "compare",
]
HYBRID_ASSEMBLER, LONG_READ_ASSEMBLERS = "SPAdesHybrid", ("FLYE", "METAMDBG")
ASSEMBLERS = ("MEGAHIT", "SPAdes", HYBRID_ASSEMBLER, *LONG_READ_ASSEMBLERS)
_LONG_READS = ["long_reads", "long_reads_platform"]
# In the order in which mag would have binned them.
_ASSEMBLY_ENDINGS = [
    "_pypolca.fasta",
    *(
        f"{mark}{kind}.{suffix}.gz"
        for kind in ("scaffolds", "contigs", "assembly")
        for mark in "._"
        for suffix in ("fa", "fasta")
    ),
]
_BIN_NAME = re.compile(f"({'|'.join(ASSEMBLERS)})(?:-pypolca)?-([^-]+)-(.+)", re.IGNORECASE)
Row = dict[str, str]


def _read_sheet(path: Path) -> pd.DataFrame:
    require_file(path)
    try:
        sheet = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig", skipinitialspace=True)
    except ValueError as error:
        raise AuditError(f"{path}: is not a CSV file ({error})") from error
    if missing := [column for column in ("sample", "group") if column not in sheet]:
        raise AuditError(f"{path}: has no '{missing[0]}' column, so it is not the --input of nf-core/mag")
    sheet = sheet.reindex(
        columns=["sample", "group", "short_reads_1", "short_reads_2", "long_reads", "long_reads_platform"],
        fill_value="",
    ).map(str.strip)

    def located(cell: str) -> str:
        """mag takes a relative path from the folder that it was started in, most often the sheet's."""
        if not cell or "://" in cell:
            return cell
        return str(Path(cell).absolute() if Path(cell).exists() else path.parent.absolute() / cell)

    return sheet.assign(
        fastq_1=sheet["short_reads_1"].map(located),
        fastq_2=sheet["short_reads_2"].map(located),
        long_reads=sheet["long_reads"].map(located),
    )


def _find_bins(results: Path, ids: list[str]) -> dict[tuple[str, str], list[Row]]:
    """By assembler and id. One id may begin another, so a bin goes to the longest that leaves it a number."""
    found: dict[tuple[str, str], list[Row]] = {}
    for path in sorted((results / "GenomeBinning").glob("*/bins/**/*")):
        if is_fasta_name(path.name) and (parts := _BIN_NAME.fullmatch(fasta_stem(path))):
            owners = [one for one in ids if re.fullmatch(re.escape(one) + r"[._].*\d.*", parts[3])]
            if not owners:
                raise AuditError(f"{path}: belongs to no sample or group of the read sheet")
            binner = path.relative_to(results).parts[1]
            found.setdefault((parts[1].upper(), max(owners, key=len)), []).append({"bins": str(path), "binner": binner})
    return found


def _read_rows(qc: Path, name: str, own: pd.DataFrame, samples: list[str]) -> Iterator[Row]:
    """A BAM for each sample that built the assembly, or else its reads, and the other samples' BAMs for depth.

    mag maps long reads only to long-read assemblies, so those of a hybrid one are always mapped again.
    """
    assembler = name.partition("-")[0]
    mapped = _LONG_READS if assembler in LONG_READ_ASSEMBLERS else ["fastq_1", "fastq_2"]
    for sample in samples:
        bam, runs = qc / f"{name}-{sample}.bam", own[own["sample"] == sample]
        if bam.is_file():
            yield {"bam" if len(runs) else "coverage_bam": str(bam)}
        for columns in [mapped] * (not bam.is_file()) + [_LONG_READS] * (assembler == HYBRID_ASSEMBLER):
            yield from (dict(zip(columns, cells, strict=True)) for cells in runs[columns].to_numpy() if cells[0])


def import_mag(results: str | PathLike[str], reads: str | PathLike[str], output: str | PathLike[str]) -> pd.DataFrame:
    """Write a sample sheet with a sample for each assembly. Assemblies of the same reads share a `compare` value."""
    folder, sheet = Path(results).absolute(), _read_sheet(Path(reads))
    if Path(output).exists():
        raise AuditError(f"{output}: exists already. Name a new file.")
    sources = {str(name): rows for name, rows in sheet.groupby("sample")}
    sources |= {f"group-{name}": rows for name, rows in sheet.groupby("group")}
    bins, rows = _find_bins(folder, list(sources)), []
    files = {path.name: path for path in (folder / "Assembly").glob("**/*") if is_fasta_name(path.name)}
    for assembler in ASSEMBLERS:
        for source, own in sources.items():
            name, parts = f"{assembler}-{source}", bins.get((assembler.upper(), source), [])
            if assembly := next((files[name + end] for end in _ASSEMBLY_ENDINGS if name + end in files), None):
                qc = folder / "Assembly" / assembler / "QC" / source
                read_rows = _read_rows(qc, name, own, list(sheet["sample"].unique()))
                parts = [{"assembly": str(assembly), "compare": source}, *read_rows, *parts]
            rows += [{"sample": name, **part} for part in parts]
    if not rows:
        raise AuditError(f"{results}: holds no assembly or bin of the samples in {reads}. Give mag's --outdir.")
    table = pd.DataFrame(rows, columns=COLUMNS)
    with atomic(Path(output)) as partial:
        table.to_csv(partial, index=False)
    return table
