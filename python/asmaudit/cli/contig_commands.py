"""The commands that act on contig results."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.options import Fasta, Outdir

app = typer.Typer()


@app.command()
def repair(
    fasta: Fasta,
    results: Annotated[Path, typer.Argument(help="The folder with its contigs.tsv and breakpoints.bed.")],
    outdir: Outdir,
    drop: Annotated[bool, typer.Option("--drop", help="Drop the flagged contigs whole, and cut none.")] = False,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The probability from which to cut or drop.")
    ] = None,
) -> None:
    """Cut an assembly at its breakpoints, and write it with a map back to the input."""
    from asmaudit.curate.repair import repair_assembly

    repair_assembly(fasta, results, outdir, drop=drop, threshold=threshold)


@app.command()
def rank(
    results: Annotated[list[Path], typer.Argument(help="Folders with a contigs.tsv, one for each assembly.")],
    outdir: Outdir,
) -> None:
    """Rank assemblies of the same reads, such as k-mer settings, by their share of misassembled contigs."""
    from asmaudit.report.results import rank_by_misassembly

    typer.echo(rank_by_misassembly(results, outdir).to_string(index=False))
