#!/usr/bin/env python3
"""Gather the shards of a sample's bins in a folder, and join them to its contigs if it has an assembly."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import run_step


def main(
    shards: Path,
    prefix: str,
    coverage_bams: Annotated[list[Path] | None, typer.Argument()] = None,
    assembly: Path | None = None,
    contigs: Path | None = None,
) -> None:
    from asmaudit import outputs
    from asmaudit.bins.results import read_bin_results
    from asmaudit.curate.join import join_bins
    from asmaudit.tables import read_table

    results = read_bin_results(
        [str(path).removesuffix(outputs.BINS) for path in sorted(shards.glob(f"*.{outputs.BINS}"))]
    )
    if assembly and contigs:
        results = join_bins(results, assembly, read_table(contigs), coverage_bams or [], Path())
    results.write(Path(), prefix)


if __name__ == "__main__":
    run_step(main)
