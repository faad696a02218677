"""The commands that make and measure models. docs/training.md shows them in order."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from asmaudit.cli.options import (
    DEFAULT_THREADS,
    BinModel,
    ContigModel,
    Database,
    Device,
    DeviceName,
    Fasta,
    Model,
    Outdir,
    Threads,
)
from asmaudit.errors import AuditError
from asmaudit.models import DEEPCHECK, DEFAULT, EVALDNA, RESMICO, open_model, record_figures

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
train = typer.Typer(help="Fit a model.", no_args_is_help=True)
evaluate = typer.Typer(help="Measure a model on families that it has not seen.", no_args_is_help=True)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


class Design(StrEnum):
    REPEATS = "repeats"
    PLANTED = "planted"
    ISOLATE = "isolate"
    COMMUNITY = "community"
    SHALLOW = "shallow"
    BENCHMARK = "benchmark"
    KMERS = "kmers"
    RIVALS = "rivals"
    MIXED_RIVALS = "mixed-rivals"
    LONG = "long"


class Truth(StrEnum):
    MISASSEMBLIES = "contigs"
    SCORE = "score"
    MATCHING_BASES = EVALDNA


class Method(StrEnum):
    BREAKPOINTS = DEFAULT
    NETWORK = RESMICO


class BinMethod(StrEnum):
    MARKERS = DEFAULT
    NETWORK = DEEPCHECK


Workdir = Annotated[Path, typer.Option(help="Keeps gene calls, the database and gene maps between runs.")]
SeedProteins = Annotated[Path | None, typer.Option(help="Protein FASTA whose names end in ~family.")]
Counts = Annotated[Path | None, typer.Option(help="DeepCheck: genomes' counts against CheckM2's database (.npz).")]
Manifest = Annotated[Path, typer.Option("--genomes", help="The genome manifest (TSV).")]
GenomeDir = Annotated[Path, typer.Option(help="The folder of the manifest's genomes.")]
Dataset = Annotated[Path, typer.Option(help="The folder of simulated samples.")]
Record = Annotated[bool, typer.Option("--record", help="Write the figures into the model's card.")]


def _show(table: pd.DataFrame) -> None:
    typer.echo(table.to_string(index=False))


def _finish_evaluation(figures: pd.DataFrame, question: str, model: str, split: str, record: bool) -> None:
    _show(figures)
    if record:
        record_figures(open_model(question, model), split, figures.to_dict("records"))


@app.command()
def simulate(
    manifest: Manifest,
    genome_dir: GenomeDir,
    dataset: Dataset,
    split: Annotated[Split, typer.Option()],
    design: Annotated[Design, typer.Option()],
    count: Annotated[int, typer.Option(min=1, help="Samples wanted. Those that exist are kept.")],
    seed: int = 1,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Simulate reads from real genomes, then assemble, label and map them."""
    from asmaudit.training.corpus import read_corpus
    from asmaudit.training.recipes import draw_recipes
    from asmaudit.training.simulate import simulate

    corpus = read_corpus(manifest, genome_dir)
    _show(simulate(draw_recipes(corpus, f"{split}:{design}:{count}", seed), corpus, dataset, threads))


@app.command()
def label(
    fasta: Fasta,
    genomes: Annotated[list[Path], typer.Argument(help="The true genomes, a FASTA file each.")],
    outdir: Outdir,
    truth: Annotated[
        Truth, typer.Option(help="MetaQUAST's misassemblies, or a score's true value.")
    ] = Truth.MISASSEMBLIES,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Compare an assembly with its true genomes."""
    from asmaudit.inputs.bins import find_bins
    from asmaudit.training.dnadiff import label_evaldna
    from asmaudit.training.labels import label_assembly
    from asmaudit.training.true_score import label_score

    named = {genome.name: genome.path for genome in find_bins(genomes)}
    if truth == Truth.MISASSEMBLIES:
        label_assembly(fasta, named, outdir, threads)
    else:
        _show(
            label_score(fasta, named, outdir) if truth == Truth.SCORE else label_evaldna(fasta, named.values(), outdir)
        )


@train.command("contigs")
def train_contigs(
    dataset: Dataset,
    outdir: Outdir,
    model: Annotated[Method, typer.Option(help="Our breakpoint model, or ResMiCo's network.")] = Method.BREAKPOINTS,
    start_from: Annotated[str | None, typer.Option(help="A model of that kind to fine-tune.")] = None,
    all_features: Annotated[bool, typer.Option("--all-features", help="ResMiCo: take all 23 candidates.")] = False,
    epochs: Annotated[int, typer.Option(min=1, help="ResMiCo: passes over the misassembled contigs.")] = 60,
    seed: int = 1,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Fit a contig model."""
    from asmaudit.training.train import train_contigs, train_resmico

    if model == RESMICO:
        _show(train_resmico(dataset, outdir, seed, threads, start_from, all_features, epochs, device))
    else:
        _show(train_contigs(dataset, outdir, seed, threads, start_from, device))


@train.command("long-reads")
def train_long_reads(
    dataset: Dataset,
    outdir: Outdir,
    start_from: Annotated[str, typer.Option(help="The contig model whose short-read part is kept.")] = DEFAULT,
    seed: int = 1,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Fit a contig model's trees for long reads."""
    from asmaudit.training.train import train_long_reads

    _show(train_long_reads(dataset, outdir, seed, threads, start_from))


@train.command("score")
def train_score(
    dataset: Dataset, outdir: Outdir, contig_model: Model = DEFAULT, threads: Threads = DEFAULT_THREADS
) -> None:
    """Fit the score's weights."""
    from asmaudit.training.train import train_score

    _show(train_score(dataset, outdir, contig_model, threads))


@train.command("long-score")
def train_long_score(
    dataset: Dataset,
    outdir: Outdir,
    start_from: Annotated[str, typer.Option(help="The score model whose short-read weights are kept.")] = DEFAULT,
    contig_model: Model = DEFAULT,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Fit a score model's weights for long reads."""
    from asmaudit.training.train import train_long_score

    _show(train_long_score(dataset, outdir, start_from, contig_model, threads))


@train.command("evaldna")
def train_evaldna(
    table: Annotated[Path, typer.Argument(help="A row for each assembly or chromosome: metrics and true score.")],
    outdir: Outdir,
    metric: Annotated[list[str] | None, typer.Option(help="Repeatable. By default they are selected.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Of regression. Repeatable. By default, all six.")] = None,
    credit: Annotated[str, typer.Option(help="The table's source, for the model's card.")] = "",
) -> None:
    """Select EvalDNA's metrics, compare kinds of regression, and store the best."""
    from asmaudit.training.fit_evaldna import train_evaldna

    _show(train_evaldna(table, outdir, metric or (), kind or (), credit))


@train.command("bins")
def train_bins(
    manifest: Manifest,
    genome_dir: GenomeDir,
    workdir: Workdir,
    outdir: Outdir,
    model: Annotated[BinMethod, typer.Option(help="Our model, or DeepCheck's network.")] = BinMethod.MARKERS,
    seed_proteins: SeedProteins = None,
    bins: Annotated[int, typer.Option(min=100, help="Bins to simulate.")] = 45_000,
    counts: Counts = None,
    database: Database = None,
    start_from: Annotated[str | None, typer.Option(help="A model of that kind to fine-tune.")] = None,
    width: Annotated[int, typer.Option(min=2, help="DeepCheck: channels of the first layer.")] = 8,
    seed: int = 1,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Build the family database and fit the bin model, or fit DeepCheck."""
    from asmaudit.training.corpus import read_corpus
    from asmaudit.training.fit_deepcheck import Schedule
    from asmaudit.training.train import train_bins
    from asmaudit.training.train_deepcheck import Source, train_deepcheck

    corpus = read_corpus(manifest, genome_dir)
    if model == DEEPCHECK:
        source = Source(corpus, workdir, counts, seed_proteins, database)
        _show(train_deepcheck(source, outdir, Schedule(bins, width, seed), start_from, threads, device))
    elif counts or database:
        raise AuditError("--counts and --database are for --model deepcheck")
    else:
        _show(train_bins(corpus, workdir, outdir, seed_proteins, bins, seed, threads, device, start_from))


@evaluate.command("contigs")
def evaluate_contigs(
    dataset: Dataset,
    outdir: Outdir,
    model: ContigModel = DEFAULT,
    split: Split = Split.TEST,
    record: Record = False,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Measure a contig model on simulated samples."""
    from asmaudit.training.evaluate_contigs import evaluate_contigs

    _finish_evaluation(
        evaluate_contigs(dataset, outdir, model, split, threads, device), "contigs", model, split, record
    )


@evaluate.command("long-reads")
def evaluate_long_reads(
    dataset: Dataset,
    outdir: Outdir,
    model: Model = DEFAULT,
    split: Split = Split.TEST,
    record: Record = False,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Measure breakpoints and the score on assemblies of long reads."""
    from asmaudit.training.evaluate_long import evaluate_long_reads

    _finish_evaluation(
        evaluate_long_reads(dataset, outdir, model, split, threads), "contigs", model, f"long_read_{split}", record
    )


@evaluate.command("score")
def evaluate_score(
    dataset: Dataset,
    outdir: Outdir,
    model: Model = DEFAULT,
    contig_model: Model = DEFAULT,
    split: Split = Split.TEST,
    record: Record = False,
    threads: Threads = DEFAULT_THREADS,
) -> None:
    """Measure the score against its reference-based value."""
    from asmaudit.training.evaluate import evaluate_score

    figures = evaluate_score(dataset, outdir, model, contig_model, split, threads)
    _finish_evaluation(figures, "score", model, split, record)


@evaluate.command("bins")
def evaluate_bins(
    manifest: Manifest,
    genome_dir: GenomeDir,
    outdir: Outdir,
    model: BinModel = DEFAULT,
    database: Database = None,
    split: Split = Split.TEST,
    record: Record = False,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Measure a bin model on bins cut from real genomes."""
    from asmaudit.training.corpus import read_corpus
    from asmaudit.training.evaluate_bins import evaluate_bins

    figures = evaluate_bins(read_corpus(manifest, genome_dir), outdir, model, split, threads, device, database)
    _finish_evaluation(figures, "bins", model, split, record)


@evaluate.command("deepcheck")
def evaluate_deepcheck(
    counts: Annotated[Path, typer.Option(help="The counts that it was trained from.")],
    workdir: Annotated[Path, typer.Option(help="The --workdir of its training.")],
    outdir: Outdir,
    model: BinModel = DEEPCHECK,
    bins: Annotated[int, typer.Option(min=100, help="Bins for each kind of held-out genome.")] = 4000,
    record: Record = False,
    threads: Threads = DEFAULT_THREADS,
    device: Device = DeviceName.AUTO,
) -> None:
    """Measure DeepCheck as its paper did, on 20 kb fragments of the held-out rows of a table of counts."""
    from asmaudit.training.evaluate_deepcheck import evaluate_deepcheck

    figures = evaluate_deepcheck(counts, workdir, outdir, model, bins, threads, device)
    _finish_evaluation(figures, "bins", model, Split.TEST, record)
