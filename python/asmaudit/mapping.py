"""Mapping short reads to an assembly."""

from collections.abc import Sequence
from pathlib import Path

from asmaudit.files import atomic, scratch
from asmaudit.programs import Command, run_piped

# The pipeline's copy of the default is in conf/modules.config; a test holds the two routes equal.
BOWTIE2_OPTIONS = {
    "bowtie2": ["--maxins", "1000"],
    "bowtie2-defaults": [],
    "bowtie2-local": ["--local", "--maxins", "1000"],
}


def map_reads(fasta: Path, reads: Sequence[Path], bam: Path, mapper: str = "bowtie2", threads: int = 1) -> str:
    """Write one run's reads (one file, or a pair) as a sorted, indexed BAM that keeps unmapped reads.

    Returns the mapper's log.
    """
    with scratch(bam.parent) as work, atomic(bam) as partial:
        # Bowtie2 splits file names at commas and its wrapper hands them to a shell, so it sees only ours.
        names = [f"reads_{mate}" for mate in range(1, len(reads) + 1)]
        for name, path in zip(["assembly", *names], [fasta, *reads], strict=True):
            (work / name).symlink_to(path.resolve())
        align: Command
        if mapper == "minimap2":
            align = ["minimap2", "-ax", "sr", "-t", threads, "assembly", *names]
        else:
            run_piped(["bowtie2-build", "--quiet", "--threads", threads, "assembly", "index"], cwd=work)
            inputs = ["-1", names[0], "-2", names[1]] if len(reads) == 2 else ["-U", names[0]]
            align = ["bowtie2", "--threads", threads, *BOWTIE2_OPTIONS[mapper], "-x", "index", *inputs]
        log = run_piped(align, ["samtools", "sort", "-l", "1", "-T", "sort", "-o", partial.resolve()], cwd=work)
        run_piped(["samtools", "index", "-c", partial.resolve(), f"{bam.resolve()}.csi"])
    return log
