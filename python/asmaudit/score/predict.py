"""From evidence and breakpoints to assembly.tsv."""

import logging

import numpy as np
import pandas as pd

from asmaudit.evidence.store import Evidence
from asmaudit.inputs.fasta import n50
from asmaudit.score.model import SCORED_DEPTH, Observed, ScoreModel, observe
from asmaudit.score.stretches import SCALES
from asmaudit.tables import OK

log = logging.getLogger(__name__)

LEAST_SCORED_SHARE = 0.1
FIGURES = ("score", "accuracy", "misassemblies", "qv", "error_free_bases")


def score_status(evidence: Evidence, observed: Observed) -> str:
    if fault := evidence.summary.unsupported:
        return fault
    if observed.lengths.sum() < LEAST_SCORED_SHARE * evidence.contigs["length"].sum():
        return f"too little depth: under {LEAST_SCORED_SHARE:.0%} of the assembly has {SCORED_DEPTH}x"
    if observed.lengths.max() < SCALES[0]:
        return f"no contig of {SCALES[0]} bp has {SCORED_DEPTH}x"
    return OK


def consensus_qv(evidence: Evidence) -> float:
    """One error is added, so that an assembly with none gets the best figure that its length can show."""
    wrong, assessed = evidence.contigs[["wrong_bases", "assessed_bases"]].sum()
    return float(-10 * np.log10((wrong + 1) / (assessed + 1)))


def predict_score(evidence: Evidence, breakpoints: pd.DataFrame, model: ScoreModel, sample: str) -> pd.DataFrame:
    observed = observe(evidence, breakpoints)
    status = score_status(evidence, observed)
    totals = evidence.contigs.sum(numeric_only=True)
    summary = evidence.summary
    figures = dict.fromkeys(FIGURES, np.nan)
    if status == OK:
        figures |= model.estimate(observed)._asdict()
        figures |= {
            "qv": consensus_qv(evidence),
            "error_free_bases": 100 * totals["error_free_bases"] / totals["length"],
        }
        if summary.missing_bases is None:
            log.warning("%s: the alignments hold no unmapped reads, so the score cannot count missing sequence", sample)
    unplaced = np.nan if summary.unplaced_reads is None else summary.unplaced_reads
    row = {
        "sample": sample,
        **figures,
        "contigs": len(evidence.contigs),
        "length": totals["length"],
        "n50": n50(evidence.contigs["length"]),
        "depth": np.average(evidence.depths, weights=evidence.contigs["length"]),
        "scored_bases": 100 * observed.lengths.sum() / totals["length"],
        "unplaced_reads": 100 * unplaced / (unplaced + sum(summary.library_reads)),
        "missing_bases": summary.missing_bases,
        "status": status,
    }
    return pd.DataFrame([row]).astype({"missing_bases": "Int64"}).round(2)
