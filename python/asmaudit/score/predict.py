"""From evidence and breakpoints to assembly.tsv."""

import logging

import numpy as np
import pandas as pd

from asmaudit.evidence.store import Evidence
from asmaudit.score.contiguity import collapsed_bases, contiguity
from asmaudit.score.model import SCORED_DEPTH, Observed, ScoreModel, observe
from asmaudit.score.stretches import SCALES
from asmaudit.tables import OK

log = logging.getLogger(__name__)

LEAST_SCORED_SHARE = 0.1
FIGURES = ("score", "accuracy", "misassemblies", "qv", "error_free_bases", "collapsed_bases")


def score_status(evidence: Evidence, observed: Observed) -> str:
    if fault := evidence.summary.unsupported:
        return fault
    if observed.lengths.sum() < LEAST_SCORED_SHARE * evidence.contigs["length"].sum():
        if (evidence.summary.missing_bases or 0) > LEAST_SCORED_SHARE * evidence.contigs["length"].sum():
            return "the reads hardly match the assembly: they are another sample's, or it has very many wrong bases"
        return f"too little depth: under {LEAST_SCORED_SHARE:.0%} of the assembly has {SCORED_DEPTH}x"
    if observed.lengths.max() < SCALES[0]:
        return f"no contig of {SCALES[0]} bp has {SCORED_DEPTH}x"
    return OK


def predict_score(evidence: Evidence, breakpoints: pd.DataFrame, model: ScoreModel, sample: str) -> pd.DataFrame:
    observed = observe(evidence, breakpoints)
    status = score_status(evidence, observed)
    totals = evidence.contigs.sum(numeric_only=True)
    summary = evidence.summary
    figures = dict.fromkeys(FIGURES, np.nan)
    if status == OK:
        figures |= model.estimate(observed)._asdict()
        figures |= {
            "collapsed_bases": collapsed_bases(observed.contigs),
            "error_free_bases": 100 * totals["error_free_bases"] / totals["length"],
        }
        if summary.missing_bases is None:
            log.warning("%s: the alignments hold no unmapped reads, so the score cannot count missing sequence", sample)
    unplaced = np.nan if summary.unplaced_reads is None else summary.unplaced_reads + totals["orphan_reads"]
    row = {
        "sample": sample,
        **figures,
        "contigs": len(evidence.contigs),
        "length": totals["length"],
        **contiguity(evidence.contigs, breakpoints),
        "depth": np.average(evidence.depths, weights=evidence.contigs["length"]),
        "scored_bases": 100 * observed.lengths.sum() / totals["length"],
        "unplaced_reads": 100 * unplaced / (unplaced + sum(summary.library_reads)),
        "missing_bases": summary.missing_bases,
        "status": status,
    }
    return pd.DataFrame([row]).astype(dict.fromkeys(["missing_bases", "collapsed_bases"], "Int64")).round(2)
