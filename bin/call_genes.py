#!/usr/bin/env python3
"""Write bins' proteins, contents and sequence statistics. Each bin has a --binner, a --part and its file's --name."""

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
    name: Annotated[list[str], typer.Option()],
    assembly: Path | None = None,
    threads: int = 1,
) -> None:
    from asmaudit.bins.proteins import write_proteins
    from asmaudit.files import scratch
    from asmaudit.inputs.bins import Bin, as_fasta_files
    from asmaudit.tables import write_table

    with scratch(Path()) as work:
        # Some files can be staged only under another name.
        links = {path: work / str(number) / own for number, (path, own) in enumerate(zip(bins, name, strict=True))}
        for path, link in links.items():
            link.parent.mkdir()
            link.symlink_to(path.resolve())
        given = [Bin(*fields) for fields in zip(map(links.__getitem__, bins), binner, part, strict=True)]
        found = as_fasta_files(given, assembly, work)
        write_table(write_proteins(found, proteins, contents, threads), statistics)


if __name__ == "__main__":
    run_step(main)
