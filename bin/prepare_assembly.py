#!/usr/bin/env python3
"""Write an assembly as plain FASTA. Bowtie2 reads fewer forms of it than we do."""

from pathlib import Path

from asmaudit.cli.runner import run_step
from asmaudit.inputs.fasta import read_fasta, write_fasta


def main(fasta: Path, output: Path) -> None:
    write_fasta(read_fasta(fasta), output)


if __name__ == "__main__":
    run_step(main)
