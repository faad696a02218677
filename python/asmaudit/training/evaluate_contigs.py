"""`asmaudit evaluate contigs`: either contig model, measured through the code that users run."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from asmaudit.audit import run_resmico
from asmaudit.contigs.choice import is_resmico, keras_file
from asmaudit.contigs.model import load_contig_model
from asmaudit.contigs.predict import predict_contigs
from asmaudit.contigs.results import SHORTEST_CONTIG, ContigResults
from asmaudit.errors import AuditError, OutsideDomainError
from asmaudit.models import DEFAULT
from asmaudit.training.dataset import Case, genomes_of, read_cases
from asmaudit.training.evaluate import refuse_seen_families
from asmaudit.training.metrics import Measure, figures_by_subset, write_evaluation
from asmaudit.training.truth import nearest_breakpoints

log = logging.getLogger(__name__)

LOCATED_WITHIN = 100


def ranking(metric: Any, column: str) -> Measure:
    return lambda rows: float(metric(rows["label"], rows[column])) if rows["label"].nunique() == 2 else np.nan


def _found(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["label"] & rows["flagged"] & rows["distance"].notna()]


CONTIG_MEASURES: dict[str, Measure] = {
    "misassembled contigs": lambda rows: float(rows["label"].sum()),
    "sum of probabilities": lambda rows: float(rows["probability"].sum()),
    "AUROC": ranking(roc_auc_score, "probability"),
    "AUPRC": ranking(average_precision_score, "probability"),
    "AUPRC of length alone": ranking(average_precision_score, "length"),
    "precision of flagged": lambda rows: float(rows["label"][rows["flagged"]].mean()),
    "recall of flagged": lambda rows: float(rows["flagged"][rows["label"]].mean()),
    f"found within {LOCATED_WITHIN} bp": lambda rows: float((_found(rows)["distance"] <= LOCATED_WITHIN).mean()),
    "found with the right kind": lambda rows: float(_found(rows)["is_right_kind"].astype(float).mean()),
}


def labelled_rows(case: Case, results: ContigResults) -> pd.DataFrame:
    """The contigs of 1 kb or more, with their `label` and their surest breakpoint's `distance` from a true one.

    A contig that was not judged counts as passed, so that all models are measured on the same rows.
    """
    contigs = results.contigs.fillna({"probability": 0, "flagged": False}).astype({"flagged": bool})
    surest = results.breakpoints.sort_values("score", ascending=False, kind="stable").drop_duplicates("contig")
    numbers = pd.Index(contigs["contig"]).get_indexer(pd.Index(surest["contig"]))
    truth = nearest_breakpoints(case, numbers, surest["start"].to_numpy(int)).set_axis(numbers)
    rows = contigs.assign(
        label=contigs["contig"].isin(case.labels("breakpoints")["contig"]),
        distance=truth["distance"],
        is_right_kind=truth["kind"] == surest["kind"].to_numpy(),
        sample=case.recipe.name,
        assembler=case.assembler,
        mapping=case.mapping,
    )
    return rows[rows["length"] >= SHORTEST_CONTIG]


def evaluate_contigs(
    dataset: Path,
    outdir: Path,
    model: str | Path = DEFAULT,
    split: str = "test",
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """ResMiCo is measured on the cases within its domain."""
    cases, trees = read_cases(dataset, split, threads), None if is_resmico(model) else load_contig_model(model)
    if not keras_file(model):
        refuse_seen_families("contigs", model, genomes_of(cases), split)
    tables = []
    for case in cases:
        try:
            if trees:
                results = predict_contigs(case.evidence, trees, threads)
            else:
                results = run_resmico(case.assembly, [case.bam], outdir, model, threads, device).results
        except OutsideDomainError as error:
            log.info("Left out: %s", error)
            continue
        tables.append(labelled_rows(case, results).assign(subset=f"{case.origin}, {case.mapper}"))
    if not tables:
        raise AuditError(f"{dataset}: has no {split} sample that this model can judge")
    predictions = pd.concat(tables, ignore_index=True)
    return write_evaluation(predictions, figures_by_subset(predictions, "sample", CONTIG_MEASURES), outdir)
