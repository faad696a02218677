"""`asmaudit evaluate`: the score, measured on a split through the code that users run."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asmaudit.contigs.model import load_contig_model
from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import n50
from asmaudit.models import DEFAULT, open_model
from asmaudit.score.model import load_score_model
from asmaudit.training.dataset import ASSEMBLED, Case, genomes_of, read_cases
from asmaudit.training.fit_score import scorable_cases
from asmaudit.training.metrics import Measure, figures, figures_by_subset, mean_error, r_squared, write_evaluation
from asmaudit.training.recipes import SCORED_DESIGNS
from asmaudit.training.sealing import read_genomes

ALIKE_N50 = 1.1


def refuse_seen_families(question: str, model: str | Path, genomes: pd.DataFrame, split: str) -> None:
    seen = read_genomes(open_model(question, model).folder)
    if split == "test" and (shared := sorted(set(seen["family"]) & set(genomes["family"]))):
        raise AuditError(f"the model was trained on {shared[0]}, so that family cannot test it")


def rival_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """Pairs of assemblies of one sample, mapped alike, in which the first is truly a point or more better."""
    pairs = rows.merge(rows, on=["sample", "mapping"], suffixes=("", "_worse"))
    return pairs[pairs["true_score"] >= pairs["true_score_worse"] + 1]


def in_true_order(column: str) -> Measure:
    return lambda pairs: float((pairs[column] > pairs[f"{column}_worse"]).mean())


def _n50_alone(truth: str) -> Measure:
    """R2 of the best straight line on log N50, fitted to the very rows that it is measured on."""
    return lambda rows: float(np.log(rows["n50"]).corr(rows[truth]) ** 2) if rows[truth].nunique() > 1 else np.nan


def score_figures(predictions: pd.DataFrame) -> list[dict[str, Any]]:
    measures: dict[str, Measure] = {}
    for name in ("score", "accuracy"):
        measures[f"{name} R2"] = r_squared(name, f"true_{name}")
        measures[f"{name} R2 from N50 alone"] = _n50_alone(f"true_{name}")
        measures[f"{name} mean error"] = mean_error(name, f"true_{name}")
    real = predictions[predictions["origin"] == ASSEMBLED]
    subsets = pd.concat([predictions, real.assign(subset=real["subset"] + ", assemblers' output")])
    results = figures_by_subset(subsets, "sample", measures)
    in_range = subsets[subsets["true_qv"].between(20, 50)]
    qv: dict[str, Measure] = {"qv mean error": mean_error("qv", "true_qv")}
    qv["qv within 2"] = lambda rows: float(((rows["qv"] - rows["true_qv"]).abs() <= 2).mean())
    results += figures_by_subset(in_range.assign(subset=in_range["subset"] + ", true QV 20-50"), "sample", qv)
    pairs = rival_pairs(predictions)
    orders = {f"{column} in the true order": in_true_order(column) for column in ("score", "n50")}
    results += figures("pairs a point apart", pairs, "sample", orders)
    is_alike = np.abs(np.log(pairs["n50"] / pairs["n50_worse"])) < np.log(ALIKE_N50)
    return results + figures("pairs a point apart, with N50 within a tenth", pairs[is_alike], "sample", orders)


def _subset(case: Case) -> str:
    genomes = read_genomes(case.sample_folder)
    return "eukaryote" if (genomes["domain"] == "Eukaryota").all() else "isolate" if len(genomes) == 1 else "metagenome"


def predict_scores(cases: list[Case], model: str | Path, contig_model: str | Path, threads: int) -> pd.DataFrame:
    loaded = load_score_model(model)
    return pd.DataFrame(
        {
            "sample": case.recipe.name,
            "assembler": case.assembler,
            "mapping": case.mapping,
            "subset": _subset(case),
            "origin": case.origin,
            "n50": n50(case.evidence.contigs["length"]),
            **loaded.estimate(observed)._asdict(),
            **{f"true_{name}": value for name, value in truth.items()},
        }
        for case, observed, truth in scorable_cases(cases, load_contig_model(contig_model), threads)
    )


def evaluate_score(
    dataset: Path,
    outdir: Path,
    model: str | Path = DEFAULT,
    contig_model: str | Path = DEFAULT,
    split: str = "test",
    threads: int = 1,
) -> pd.DataFrame:
    cases = read_cases(dataset, split, threads, SCORED_DESIGNS)
    for question, choice in (("score", model), ("contigs", contig_model)):
        refuse_seen_families(question, choice, genomes_of(cases), split)
    predictions = predict_scores(cases, model, contig_model, threads)
    return write_evaluation(predictions, score_figures(predictions), outdir)
