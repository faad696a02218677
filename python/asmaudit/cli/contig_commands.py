"""The commands that act on contig results."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.options import DEFAULT_THREADS, Device, DeviceName, Outdir, Threads
from asmaudit.errors import AuditError
from asmaudit.models import DEFAULT

app = typer.Typer()


@app.command()
def repair(
    outdir: Outdir,
    fasta: Annotated[
        Path | None, typer.Argument(help="The assembly. With --bins, only binning tables need it.")
    ] = None,
    results: Annotated[Path | None, typer.Argument(help="The folder of its audit. Optional with --bins.")] = None,
    bins: Annotated[list[Path] | None, typer.Option(help="Clean these bins of foreign contigs. Repeatable.")] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Drop the flagged contigs whole, and cut none.")] = False,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The probability from which to cut, drop or remove.")
    ] = None,
    model: Annotated[str, typer.Option(help="For --bins: 'default', or a folder from 'asmaudit train'.")] = DEFAULT,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Write a copy of an assembly cut at its breakpoints, or copies of bins without their foreign contigs."""
    from asmaudit.curate.repair import repair_assembly
    from asmaudit.curate.repair_bins import repair_bins

    if bins and not drop:
        repair_bins(
            bins,
            outdir,
            assembly=fasta,
            results=results,
            threshold=threshold,
            model=model,
            threads=threads,
            device=device,
        )
    elif fasta and results and not bins:
        repair_assembly(fasta, results, outdir, drop=drop, threshold=threshold)
    else:
        raise AuditError("give an assembly and the folder of its audit, or --bins without --drop")


@app.command()
def rank(
    results: Annotated[list[Path], typer.Argument(help="Folders with a contigs.tsv, one for each assembly.")],
    outdir: Outdir,
) -> None:
    """Rank assemblies of the same reads, such as k-mer settings, by their share of misassembled contigs."""
    from asmaudit.report.results import rank_by_misassembly

    typer.echo(rank_by_misassembly(results, outdir).to_string(index=False))
