"""The commands that act on contig results, or look into a contig model."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.options import DEFAULT_THREADS, Bams, ContigModel, Device, DeviceName, Fasta, Outdir, Threads
from asmaudit.models import DEFAULT, RESMICO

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


@app.command()
def explain(
    fasta: Fasta,
    bams: Bams,
    outdir: Outdir,
    model: ContigModel = DEFAULT,
    windows: Annotated[int, typer.Option(min=2, max=2000, help="Places to explain.")] = 200,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Rank a contig model's features by their SHAP values on one assembly."""
    from asmaudit.interpret import explain_model

    explain_model(fasta, bams, outdir, model=model, windows=windows, threads=threads, device=device)


@app.command()
def embed(
    fasta: Fasta,
    bams: Bams,
    outdir: Outdir,
    model: Annotated[str, typer.Option(help="'resmico', its .h5 file, or a network that you trained.")] = RESMICO,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Write ResMiCo's embedding of each contig, and a UMAP of them."""
    from asmaudit.interpret import embed_contigs

    embed_contigs(fasta, bams, outdir, model=model, threads=threads, device=device)
