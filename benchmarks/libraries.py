#!/usr/bin/env python3
"""The contig model on other libraries and mappers, with the assemblies and their labels held fixed. Resumable."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from contig_benchmark import rows_of

from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT
from asmaudit.training.corpus import Corpus, read_corpus
from asmaudit.training.dataset import Case, cases_in
from asmaudit.training.evaluate_contigs import CONTIG_MEASURES
from asmaudit.training.sequencing import Protocol
from asmaudit.training.simulate import READS, map_sample, sequence_sample


class Setting(NamedTuple):
    """`depth` is the mean over the genomes, whose proportions stay as they were."""

    protocol: Protocol = Protocol(150, 350, 60)
    depth: float = 15
    mapping: str = "minimap2"


SETTINGS = {
    "home": Setting(),
    "bowtie2": Setting(mapping="bowtie2"),
    "bwa": Setting(mapping="bwa"),
    "single-end": Setting(mapping="single-end"),
    "insert-200": Setting(Protocol(150, 200, 35)),
    "insert-600": Setting(Protocol(150, 600, 100)),
    "reads-75": Setting(Protocol(75, 350, 60)),
    "reads-100": Setting(Protocol(100, 350, 60)),
    "reads-250": Setting(Protocol(250, 350, 60)),
    "flaws": Setting(Protocol(150, 350, 130, gc_bias=3, duplicates=0.1, chimeras=0.015)),
    "depth-5": Setting(depth=5),
    "depth-200": Setting(depth=200),
}


def _resequenced(case: Case, name: str, corpus: Corpus, threads: int) -> Case:
    setting, folder = SETTINGS[name], case.sample_folder / "libraries" / name
    new = replace(case, sample_folder=folder, mapping=setting.mapping)
    if not Path(f"{new.bam}.csi").exists():
        scale = setting.depth / float(np.mean(list(case.recipe.depths.values())))
        depths = {genome: scale * depth for genome, depth in case.recipe.depths.items()}
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(
            case.assembly.parent, new.assembly.parent, ignore=shutil.ignore_patterns(f"{case.mapping}*", "*.bam*")
        )
        sequence_sample(
            replace(case.recipe, depths=depths, protocol=setting.protocol, seed=case.recipe.seed + 1), corpus, folder
        )
        map_sample(case.recipe, folder, case.assembler, setting.mapping, threads)
        shutil.rmtree(folder / READS)
    return new


def main(genomes: Path, genome_dir: Path, samples: list[Path], model: str = DEFAULT, threads: int = 1) -> None:
    """SAMPLES are folders of simulated samples."""
    corpus, cases = read_corpus(genomes, genome_dir), [cases_in(sample)[0] for sample in samples]
    measures = ["misassembled contigs", "sum of probabilities", "AUPRC", "precision of flagged", "recall of flagged"]
    print("setting", *measures, sep="\t")
    for name in SETTINGS:
        rows = pd.concat(rows_of(_resequenced(case, name, corpus, threads), model, threads) for case in cases)
        print(name, *(f"{CONTIG_MEASURES[measure](rows):.2f}" for measure in measures), sep="\t", flush=True)


if __name__ == "__main__":
    run_step(main)
