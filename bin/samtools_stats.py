#!/usr/bin/env python3
"""Write samtools stats for each alignment file, after a prefix."""

from pathlib import Path

from asmaudit.cli.runner import run_step


def main(fasta: Path, prefix: str, bams: list[Path]) -> None:
    from asmaudit.report.samtools import write_stats

    write_stats(fasta, bams, Path(), prefix)


if __name__ == "__main__":
    run_step(main)
