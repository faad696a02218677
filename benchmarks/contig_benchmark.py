#!/usr/bin/env python3
"""Build the frozen communities, and measure our model, ResMiCo and contig length on the same reads. Resumable."""

from pathlib import Path

import pandas as pd
from cleaning import measure_cleaning
from sklearn.metrics import average_precision_score

from asmaudit.audit import audit_contigs
from asmaudit.cli.runner import run_step
from asmaudit.contigs.choice import contig_model_identity
from asmaudit.contigs.results import ContigResults
from asmaudit.models import DEFAULT, RESMICO
from asmaudit.tables import read_bed, read_table, write_table
from asmaudit.training.corpus import read_corpus
from asmaudit.training.dataset import Case, cases_in
from asmaudit.training.evaluate_contigs import CONTIG_MEASURES, labelled_rows, ranking
from asmaudit.training.metrics import Measure, figures_by_subset
from asmaudit.training.recipes import read_recipe
from asmaudit.training.simulate import simulate

FROZEN = Path(__file__).with_name("frozen")
OURS, THEIRS, WITH_MINIMAP2 = (
    ranking(average_precision_score, column) for column in ("probability", RESMICO, "minimap2")
)
MEASURES: dict[str, Measure] = {
    **{name: measure for name, measure in CONTIG_MEASURES.items() if name != "AUROC"},
    "AUPRC of ResMiCo": THEIRS,
    "AUPRC with minimap2": WITH_MINIMAP2,
    "gain over ResMiCo": lambda rows: OURS(rows) - THEIRS(rows),
    "gain over ResMiCo with minimap2": lambda rows: WITH_MINIMAP2(rows) - THEIRS(rows),
}


def results_folder(case: Case, model: str, threads: int) -> Path:
    folder = case.bam.with_suffix(f".{contig_model_identity(model)}".replace(" ", "-"))
    if not (folder / "contigs.tsv").exists():
        audit_contigs(case.assembly, case.bam, folder, model=model, threads=threads)
    return folder


def rows_of(case: Case, model: str, threads: int) -> pd.DataFrame:
    folder = results_folder(case, model, threads)
    return labelled_rows(case, ContigResults(read_table(folder / "contigs.tsv"), read_bed(folder / "breakpoints.bed")))


def _in_subsets(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row once for each subset that it is in."""
    lengths = pd.cut(rows["length"], [0, 1999, 4999, 19_999, 2**40], labels=["1-2 kb", "2-5 kb", "5-20 kb", "20+ kb"])
    assemblers = rows["assembler"].str.partition("-")[0]
    return pd.concat(
        [rows.assign(subset="all"), rows.assign(subset=assemblers), rows.assign(subset=lengths.astype(str))]
    )


def main(
    genomes: Path,
    genome_dir: Path,
    dataset: Path,
    model: str = DEFAULT,
    build: bool = True,
    clean: bool = True,
    threads: int = 1,
) -> None:
    """With --no-build, only the communities that DATASET already holds are measured. --no-clean skips `repair`."""
    corpus, recipes = read_corpus(genomes, genome_dir), [read_recipe(path) for path in sorted(FROZEN.glob("*.json"))]
    recipes = [recipe for recipe in recipes if build or (dataset / recipe.name).exists()]
    simulate(recipes, corpus, dataset, threads)
    tables, cleanings = [], {}
    for recipe in recipes:
        cases = {case.mapper: case for case in cases_in(dataset / recipe.name)}
        case = cases["bowtie2"]
        others = {RESMICO: rows_of(case, RESMICO, threads), "minimap2": rows_of(cases["minimap2"], model, threads)}
        tables.append(
            rows_of(case, model, threads).assign(**{name: rows["probability"] for name, rows in others.items()})
        )
        if clean:
            sources = {genome: corpus.path(genome) for genome in recipe.depths}
            folder = results_folder(case, model, threads)
            cleanings[recipe.name] = measure_cleaning(case.assembly, folder, case.assembly.parent, sources, threads)
    rows = pd.concat(tables, ignore_index=True)
    write_table(rows, dataset / "predictions.tsv")
    measured = pd.DataFrame(figures_by_subset(_in_subsets(rows), "sample", MEASURES))
    write_table(measured, dataset / "figures.tsv")
    print(measured.to_string(index=False))
    for mapper, column in (("Bowtie2", "probability"), ("minimap2", "minimap2")):
        print(mapper, rows.groupby("sample")[["label", column]].sum().round(1), sep="\n")
        bands = pd.cut(rows[column], [0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1], include_lowest=True)
        print(rows.groupby(bands).agg(contigs=("label", "size"), predicted=(column, "mean"), true=("label", "mean")))
    if clean:
        print(pd.DataFrame(cleanings).assign(total=lambda table: table.sum(axis=1)).round(1).to_string())


if __name__ == "__main__":
    run_step(main)
