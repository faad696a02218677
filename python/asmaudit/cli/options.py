"""Options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Capped, because the cores of a shared server are not all ours.
DEFAULT_THREADS = min(_CORES, 8)


class DeviceName(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class Mapper(StrEnum):
    MINIMAP2 = "minimap2"
    BOWTIE2 = "bowtie2"
    SMALT = "smalt"


Threads = Annotated[int, typer.Option(min=1, help="Threads to use. Results do not depend on it.")]
Device = Annotated[DeviceName, typer.Option(help="Where networks run.")]
Outdir = Annotated[Path, typer.Option(help="Folder for the results.")]
Model = Annotated[str, typer.Option(help="'default', or a folder written by 'asmaudit train'.")]
ContigModel = Annotated[
    str, typer.Option(help="'default', 'resmico', ResMiCo's .h5 file, or a folder written by 'asmaudit train'.")
]
BinModel = Annotated[str, typer.Option(help="'default', 'deepcheck', or a folder written by 'asmaudit train'.")]
ScoreModel = Annotated[
    str, typer.Option(help="'default', 'evaldna', 'evaldna-no-n50', or a folder written by 'asmaudit train'.")
]
Reapr = Annotated[bool, typer.Option("--reapr", help="EvalDNA: run REAPR itself, in place of our own account of it.")]
PerChromosome = Annotated[
    bool,
    typer.Option("--per-chromosome", help="EvalDNA: map all reads again to each sequence alone, as it was trained."),
]
Database = Annotated[Path | None, typer.Option(help="For DeepCheck: uniref100.KO.1.dmnd. By default, $CHECKM2DB.")]
Fasta = Annotated[Path, typer.Argument(help="The assembly.")]
Bams = Annotated[list[Path], typer.Argument(help="BAM, CRAM or SAM of the reads that built it, one for each library.")]
SampleName = Annotated[str | None, typer.Option(help="Name in the results. By default, the assembly file's.")]
