#!/usr/bin/env python3
"""Measure the contig model on one labelled assembly, beside contig length and, if given, a peer's scores."""

import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from asmaudit.audit import audit_contigs
from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT
from asmaudit.tables import OK, read_table


def main(
    fasta: Path,
    bam: Path,
    breakpoints: Path,
    peer_scores: Path | None = None,
    peer_column: str = "score",
    model: str = DEFAULT,
) -> None:
    """BREAKPOINTS names the misassembled contigs in its first column, as --peer-scores names the scored ones."""
    with tempfile.TemporaryDirectory() as outdir:
        contigs = audit_contigs(fasta, bam, outdir, model=model).set_index("contig")
    contigs = contigs[contigs["length"] >= 1000]
    # Every scorer is measured on all of these contigs: one that it does not judge counts as passed.
    scores = {"asmaudit": contigs["probability"].astype(float), "length alone": contigs["length"]}
    if peer_scores:
        scores["peer"] = pd.read_csv(peer_scores, sep="\t", index_col=0)[peer_column].reindex(contigs.index)
    label = contigs.index.isin(read_table(breakpoints).iloc[:, 0])
    flagged = contigs["flagged"].fillna(False).to_numpy(bool)
    print(
        f"{len(contigs)} contigs of 1 kb or more, {(contigs['status'] == OK).sum()} judged, {label.sum()} misassembled"
    )
    expected = scores["asmaudit"].sum()
    print(f"{flagged.sum()} flagged, {(flagged & label).sum()} rightly; probabilities sum to {expected:.1f}")
    for name, score in scores.items():
        filled = score.fillna(0)
        print(f"{name}\tAUROC {roc_auc_score(label, filled):.3f}\tAUPRC {average_precision_score(label, filled):.3f}")


if __name__ == "__main__":
    run_step(main)
