"""Checking alignment files against their assembly, and bringing them to one form: sorted, indexed BAM."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pysam
from pysam.utils import SamtoolsError

from asmaudit.errors import AuditError
from asmaudit.inputs.assembly import Assembly
from asmaudit.inputs.fasta import read_fasta, require_file, write_fasta

log = logging.getLogger(__name__)

KNOWN_MAPPERS = r"\tID:(minimap2|bowtie2|bwa|smalt)"
REMAP_HINT = "It was made against another assembly: map the reads to this one."


@dataclass(frozen=True)
class Alignments:
    """`source` is the user's file. `reference_ids` has the BAM's id for each contig; `dropped_ids` are its others."""

    source: Path
    bam: Path
    index: Path
    reference_ids: np.ndarray
    dropped_ids: np.ndarray
    reference_lengths: np.ndarray


def _open(path: Path) -> pysam.AlignmentFile:
    require_file(path)
    # htslib would print its own account of each fault that we report.
    pysam.set_verbosity(0)
    try:
        return pysam.AlignmentFile(str(path), check_sq=False)
    except (OSError, ValueError) as error:
        raise AuditError(f"{path}: is not a whole BAM, CRAM or SAM file ({error})") from error


def _check_header(path: Path, in_header: Mapping[str, int], fasta: Path, contigs: Mapping[str, int]) -> None:
    if not in_header:
        raise AuditError(f"{path}: names no contigs, so its reads are not aligned")
    for name, length in contigs.items():
        if length and name not in in_header:
            raise AuditError(f"{path}: has no contig '{name}', which {fasta} holds. {REMAP_HINT}")
        if length and in_header[name] != length:
            raise AuditError(
                f"{path}: contig '{name}' is {in_header[name]} bp, but {length} bp in {fasta}. {REMAP_HINT}"
            )


def check_alignments(path: Path, fasta: Path, contigs: Mapping[str, int]) -> None:
    """Refuse a file whose header does not hold every contig at its length. It may hold others."""
    with _open(path) as handle:
        _check_header(path, dict(zip(handle.references, handle.lengths, strict=True)), fasta, contigs)


def existing_index(bam: Path) -> Path | None:
    """An index no older than the BAM, beside it or beside the file that it links to."""
    names = [
        index
        for path in (bam, bam.resolve())
        for index in (Path(f"{path}.csi"), Path(f"{path}.bai"), path.with_suffix(".bai"))
    ]
    return next((index for index in names if index.exists() and index.stat().st_mtime >= bam.stat().st_mtime), None)


def _samtools(source: Path, command: str, *arguments: str | int | Path) -> None:
    try:
        getattr(pysam, command)(*map(str, arguments))
    except SamtoolsError as error:
        raise AuditError(f"{source}: is damaged, or does not match the assembly: samtools {command} failed") from error


def _refuse_empty(source: Path, bam: Path) -> None:
    try:
        with _open(bam) as handle:
            next(handle)
    except StopIteration:
        raise AuditError(f"{source}: holds no reads") from None
    except OSError as error:
        raise AuditError(f"{source}: is damaged ({error})") from error


def prepare_alignments(path: Path, assembly: Assembly, work: Path, threads: int) -> Alignments:
    """Check `path`, then sort and index it inside the new folder `work` as far as it needs."""
    check_alignments(path, assembly.path, dict(zip(assembly.names, assembly.lengths, strict=True)))
    with _open(path) as handle:
        references = {name: number for number, name in enumerate(handle.references)}
        is_ready = handle.is_bam and "SO:coordinate" in str(handle.header).partition("\n")[0]
        is_cram, lengths = handle.is_cram, np.array(handle.lengths)
        programs = re.findall(r"^@PG\t.*", str(handle.header), re.MULTILINE)
    if programs and not re.search(KNOWN_MAPPERS, "".join(programs), re.IGNORECASE):
        log.warning("%s: the models were measured with minimap2, Bowtie2 and BWA, and its header names none", path)
    work.mkdir()
    bam = path.absolute()
    index = existing_index(bam) if is_ready else None
    if not is_ready:
        log.info("Sorting %s", path)
        options: list[str | int | Path] = ["-@", threads - 1, "-l", 1, "-m", "256M", "-T", work / "sort"]
        if is_cram:
            write_fasta(read_fasta(assembly.path), work / "reference.fa")
            options += ["--reference", work / "reference.fa"]
        _samtools(path, "sort", *options, "-o", work / "sorted.bam", bam)
        bam = work / "sorted.bam"
    if index is None:
        index = work / "index.csi"
        _samtools(path, "index", "-c", "-@", threads - 1, bam, index)
    _refuse_empty(path, bam)
    ids = np.array([references.get(name, -1) for name in assembly.names])
    return Alignments(path, bam, index, ids, np.setdiff1d(np.arange(len(references)), ids), lengths)
