#!/usr/bin/env python3
"""Map one run of reads, and write PREFIX.bam, its index and PREFIX.log."""

from pathlib import Path

from asmaudit.cli.runner import run_step
from asmaudit.mapping import DEFAULT_MAPPER, map_reads


def main(fasta: Path, prefix: str, reads: list[Path], mapper: str = DEFAULT_MAPPER, threads: int = 1) -> None:
    Path(f"{prefix}.log").write_text(map_reads(fasta, reads, Path(f"{prefix}.bam"), mapper, threads))


if __name__ == "__main__":
    run_step(main)
