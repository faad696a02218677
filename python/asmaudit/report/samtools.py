"""samtools stats of a sample's alignments, for MultiQC's own module."""

from collections.abc import Sequence
from pathlib import Path

import pysam
from pysam.utils import SamtoolsError

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.files import atomic, scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta


def write_stats(fasta: Path, bams: Sequence[Path], outdir: Path, prefix: str = "") -> None:
    for number, bam in enumerate(bams, 1):
        with scratch(outdir) as work, atomic(outdir / f"{prefix}{outputs.STATS}{number}.txt") as partial:
            options = []
            with pysam.AlignmentFile(str(bam)) as alignments:
                if alignments.is_cram:
                    write_fasta(read_fasta(fasta), work / "reference.fa")
                    options = ["--reference", str(work / "reference.fa")]
            try:
                partial.write_text(str(pysam.stats(*options, str(bam.absolute()))), encoding="utf-8")
            except SamtoolsError as error:
                raise AuditError(f"{bam}: is damaged, or does not match the assembly: samtools stats failed") from error
