"""`asmaudit evaluate`: the score, measured on a split through the code that users run."""

from pathlib import Path

import pandas as pd

from asmaudit.contigs.model import load_contig_model
from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import n50
from asmaudit.models import DEFAULT, open_model
from asmaudit.score.model import load_score_model
from asmaudit.score.predict import consensus_qv
from asmaudit.training.dataset import genomes_of, read_cases
from asmaudit.training.fit_score import SCORED_DESIGNS, scorable_cases
from asmaudit.training.metrics import (
    figures_by_subset,
    mean_error,
    r_squared,
    write_evaluation,
)
from asmaudit.training.sealing import read_genomes


def refuse_seen_families(question: str, model: str | Path, genomes: pd.DataFrame, split: str) -> None:
    seen = read_genomes(open_model(question, model).folder)
    if split == "test" and (shared := sorted(set(seen["family"]) & set(genomes["family"]))):
        raise AuditError(f"the model was trained on {shared[0]}, so that family cannot test it")


def evaluate_score(
    dataset: Path,
    outdir: Path,
    model: str | Path = DEFAULT,
    contig_model: str | Path = DEFAULT,
    split: str = "test",
    threads: int = 1,
) -> pd.DataFrame:
    cases, loaded = read_cases(dataset, split, threads, SCORED_DESIGNS), load_score_model(model)
    for question, choice in (("score", model), ("contigs", contig_model)):
        refuse_seen_families(question, choice, genomes_of(cases), split)
    predictions = pd.DataFrame(
        {
            "sample": case.recipe.name,
            "assembler": case.assembler,
            "mapping": case.mapping,
            "subset": case.origin,
            "n50": n50(case.evidence.contigs["length"]),
            **loaded.estimate(observed)._asdict(),
            "qv": consensus_qv(case.evidence),
            **{f"true_{name}": value for name, value in truth.items()},
        }
        for case, observed, truth in scorable_cases(cases, load_contig_model(contig_model), threads)
    )
    measures = {
        f"{figure} {name}": measure(figure, f"true_{figure}")
        for figure in ("score", "accuracy")
        for name, measure in (("mean error", mean_error), ("R2", r_squared))
    }
    results = figures_by_subset(predictions, "sample", measures)
    # Alignment identities have two decimals, which cannot show a higher QV.
    with_errors = predictions[predictions["true_qv"].between(15, 40)]
    with_errors = with_errors.assign(subset=with_errors["subset"] + ", true QV 15-40")
    results += figures_by_subset(with_errors, "sample", {"qv mean error": mean_error("qv", "true_qv")})
    return write_evaluation(predictions, results, outdir)
