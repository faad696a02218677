#!/usr/bin/env python3
"""Read an assembly's alignments, if it has any, into an evidence file."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import run_step


def main(
    fasta: Path,
    output: Path,
    bams: Annotated[list[Path] | None, typer.Argument()] = None,
    threads: int = 1,
    shard: int = 0,
    shards: int = 1,
) -> None:
    from asmaudit.evidence.scan import gather_evidence

    gather_evidence(fasta, bams or [], output, threads, (shard, shards))


if __name__ == "__main__":
    run_step(main)
