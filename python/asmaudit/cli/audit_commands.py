"""The commands that judge users' data. Each imports its library late, so that --help is quick."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.options import (
    DEFAULT_THREADS,
    Bams,
    BinModel,
    ContigModel,
    Database,
    Device,
    DeviceName,
    Fasta,
    Mapper,
    Model,
    Outdir,
    PerChromosome,
    Reapr,
    SampleName,
    ScoreModel,
    Threads,
)
from asmaudit.cli.runner import hide_scikit_learn
from asmaudit.mapping import DEFAULT_MAPPER
from asmaudit.models import DEFAULT, is_evaldna

app = typer.Typer()


@app.command()
def run(
    outdir: Outdir,
    assembly: Annotated[Path | None, typer.Option(help="The assembly, as FASTA.")] = None,
    bam: Annotated[list[Path] | None, typer.Option(help="Alignments of its reads. Repeat for each library.")] = None,
    reads: Annotated[list[Path] | None, typer.Option(help="FASTQ to map. Give twice for a pair.")] = None,
    long_reads: Annotated[list[Path] | None, typer.Option(help="Nanopore or PacBio reads. Repeatable.")] = None,
    platform: Annotated[str, typer.Option(help="hifi, nanopore or pacbio-clr. By default, told from the reads.")] = "",
    bins: Annotated[
        list[Path] | None, typer.Option(help="A bin, a folder, a list file or a binning table. Repeatable.")
    ] = None,
    coverage_bam: Annotated[
        list[Path] | None, typer.Option(help="Another sample's reads on this assembly, for depth alone. Repeatable.")
    ] = None,
    sample: SampleName = None,
    mapper: Annotated[
        Mapper | None,
        typer.Option(help=f"For --reads. By default {DEFAULT_MAPPER}; for ResMiCo, bowtie2; for EvalDNA, smalt."),
    ] = None,
    contig_model: ContigModel = DEFAULT,
    bin_model: BinModel = DEFAULT,
    database: Database = None,
    score_model: ScoreModel = DEFAULT,
    reapr: Reapr = False,
    per_chromosome: PerChromosome = False,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Audit one sample as far as its inputs allow, and write the report."""
    from asmaudit.run import run_audit

    if not is_evaldna(score_model):
        hide_scikit_learn()
    run_audit(
        outdir,
        assembly=assembly,
        bams=bam or (),
        reads=reads or (),
        long_reads=long_reads or (),
        platform=platform,
        bins=bins or (),
        coverage_bams=coverage_bam or (),
        sample=sample,
        mapper=mapper and mapper.value,
        contig_model=contig_model,
        bin_model=bin_model,
        database=database,
        score_model=score_model,
        reapr=reapr,
        per_chromosome=per_chromosome,
        threads=threads,
        device=device,
    )


@app.command()
def contigs(
    fasta: Fasta,
    bams: Bams,
    outdir: Outdir,
    model: ContigModel = DEFAULT,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Find misassembled contigs and their breakpoints."""
    from asmaudit.audit import audit_contigs

    hide_scikit_learn()
    audit_contigs(fasta, bams, outdir, model=model, threads=threads, device=device)


@app.command()
def bins(
    paths: Annotated[list[Path], typer.Argument(help="FASTA files, folders of them, list files or binning tables.")],
    outdir: Outdir,
    assembly: Annotated[Path | None, typer.Option(help="For binning tables: the contigs that they name.")] = None,
    model: BinModel = DEFAULT,
    database: Database = None,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Estimate each bin's completeness and contamination."""
    from asmaudit.audit import audit_bins

    audit_bins(paths, outdir, assembly=assembly, model=model, database=database, threads=threads, device=device)


@app.command()
def database(
    outdir: Annotated[Path, typer.Option(help="Folder for it. It needs 5 GB at first, and 3 GB in the end.")],
    url: Annotated[str | None, typer.Option(help="The archive's address, if not Zenodo's.")] = None,
    md5: Annotated[str | None, typer.Option(help="Its checksum, if it is another archive.")] = None,
) -> None:
    """Download CheckM2's database, which DeepCheck needs, and print its path."""
    from asmaudit.bins.database import ARCHIVE_MD5, ARCHIVE_URL, download_database

    typer.echo(download_database(outdir, url or ARCHIVE_URL, md5 or ARCHIVE_MD5))


@app.command()
def score(
    fasta: Fasta,
    bams: Bams,
    outdir: Outdir,
    sample: SampleName = None,
    model: ScoreModel = DEFAULT,
    contig_model: Model = DEFAULT,
    reapr: Reapr = False,
    per_chromosome: PerChromosome = False,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Score the whole assembly from 0 to 100."""
    from asmaudit.audit import audit_score

    if not is_evaldna(model):
        hide_scikit_learn()
    audit_score(
        fasta,
        bams,
        outdir,
        sample=sample,
        model=model,
        contig_model=contig_model,
        reapr=reapr,
        per_chromosome=per_chromosome,
        threads=threads,
    )


@app.command()
def evidence(fasta: Fasta, bams: Bams, outdir: Outdir, threads: Threads = DEFAULT_THREADS) -> None:
    """Write only evidence.npz: the summary of the alignments that the models read."""
    from asmaudit.audit import audit_evidence

    audit_evidence(fasta, bams, outdir, threads=threads)


@app.command()
def import_mag(
    results: Annotated[Path, typer.Argument(help="The --outdir of a finished nf-core/mag run.")],
    reads: Annotated[Path, typer.Argument(help="Its --input sheet.")],
    output: Annotated[Path, typer.Option(help="The sample sheet to write.")] = Path("asmaudit_samplesheet.csv"),
) -> None:
    """Make the pipeline's sample sheet from the results of nf-core/mag."""
    from asmaudit.inputs.mag import import_mag

    typer.echo(f"{output}: {import_mag(results, reads, output)['sample'].nunique()} samples")
