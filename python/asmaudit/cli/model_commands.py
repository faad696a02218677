"""The commands that look into a model."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.options import DEFAULT_THREADS, Bams, Database, Device, DeviceName, Fasta, Outdir, Threads
from asmaudit.errors import AuditError
from asmaudit.models import DEFAULT, RESMICO

app = typer.Typer()


@app.command()
def explain(
    outdir: Outdir,
    fasta: Annotated[Path | None, typer.Argument(help="An assembly, to explain a contig model.")] = None,
    bams: Annotated[list[Path] | None, typer.Argument(help="Alignments of its reads.")] = None,
    bins: Annotated[list[Path] | None, typer.Option(help="A bin, a folder or a list file. Repeatable.")] = None,
    model: Annotated[str, typer.Option(help="As for 'asmaudit contigs' or 'asmaudit bins'.")] = DEFAULT,
    windows: Annotated[int, typer.Option(min=2, max=2000, help="Contigs: places to explain.")] = 200,
    groups: Annotated[Path | None, typer.Option(help="Bins: a table of bin and group, such as phylum.")] = None,
    names: Annotated[Path | None, typer.Option(help="Bins: KEGG's list of KOs and their names.")] = None,
    database: Database = None,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Rank the features behind a contig model's calls on one assembly, or behind the figures of --bins."""
    from asmaudit.interpret import explain_bins, explain_model

    if bins and not fasta:
        explain_bins(
            bins, outdir, groups=groups, names=names, model=model, database=database, threads=threads, device=device
        )
    elif fasta and bams and not (bins or groups or names or database):
        explain_model(fasta, bams, outdir, model=model, windows=windows, threads=threads, device=device)
    else:
        raise AuditError("give either an assembly and its alignments, or --bins. Repeat --bins for each path.")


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
