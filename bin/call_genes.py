#!/usr/bin/env python3
"""Write bins' proteins, contents and sequence statistics. --binner and --part are given once for each bin."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import run_step


def main(
    proteins: Path,
    contents: Path,
    statistics: Path,
    bins: list[Path],
    binner: Annotated[list[str], typer.Option()],
    part: Annotated[list[str], typer.Option()],
    assembly: Path | None = None,
    threads: int = 1,
) -> None:
    from asmaudit.bins.proteins import write_proteins
    from asmaudit.files import scratch
    from asmaudit.inputs.bins import Bin, as_fasta_files
    from asmaudit.tables import write_table

    with scratch(Path()) as work:
        found = as_fasta_files([Bin(*fields) for fields in zip(bins, binner, part, strict=True)], assembly, work)
        write_table(write_proteins(found, proteins, contents, threads), statistics)


if __name__ == "__main__":
    run_step(main)
