#!/usr/bin/env python3
"""Write bedGraph tracks of the evidence around breakpoints, after a prefix."""

from pathlib import Path

from asmaudit.cli.runner import run_step


def main(fasta: Path, breakpoints: Path, prefix: str, bams: list[Path]) -> None:
    from asmaudit.curate.traces import trace_breakpoints
    from asmaudit.tables import read_bed

    trace_breakpoints(fasta, bams, read_bed(breakpoints), Path(), prefix)


if __name__ == "__main__":
    run_step(main)
