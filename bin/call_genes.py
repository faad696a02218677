#!/usr/bin/env python3
"""Write bins' proteins, contents and sequence statistics. --binner is given once for each bin."""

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
    threads: int = 1,
) -> None:
    from asmaudit.bins.proteins import write_proteins
    from asmaudit.inputs.bins import Bin, check_bins
    from asmaudit.tables import write_table

    found = check_bins(Bin(*pair) for pair in zip(bins, binner, strict=True))
    write_table(write_proteins(found, proteins, contents, threads), statistics)


if __name__ == "__main__":
    run_step(main)
