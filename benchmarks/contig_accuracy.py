#!/usr/bin/env python3
"""Measure the contig model on one labelled assembly, beside contig length and, if given, a peer's scores."""

import tempfile
from pathlib import Path

import pandas as pd
from cleaning import measure_cleaning
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from asmaudit.audit import audit_contigs
from asmaudit.cli.runner import run_step
from asmaudit.inputs.bins import find_bins
from asmaudit.models import DEFAULT
from asmaudit.tables import OK, read_table
from asmaudit.training.labels import label_assembly


def main(
    fasta: Path,
    bam: Path,
    breakpoints: Path,
    peer_scores: Path | None = None,
    peer_column: str = "score",
    genomes: Path | None = None,
    model: str = DEFAULT,
) -> None:
    """BREAKPOINTS names the misassembled contigs in its first column, as --peer-scores names the scored ones.

    With a folder of the true --genomes, the assembly is also repaired and labelled again.
    """
    with tempfile.TemporaryDirectory() as outdir:
        contigs = audit_contigs(fasta, bam, outdir, model=model).set_index("contig")
        if genomes:
            sources, labels = {genome.name: genome.path for genome in find_bins([genomes])}, Path(outdir) / "labels"
            label_assembly(fasta, sources, labels)
            print(pd.Series(measure_cleaning(fasta, Path(outdir), labels, sources, 1)).round(1).to_string())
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
        precisions, recalls, _ = precision_recall_curve(label, filled)
        print(
            f"{name}\tAUROC {roc_auc_score(label, filled):.3f}\tAUPRC {average_precision_score(label, filled):.3f}"
            f"\tprecision at recall 0.75 {precisions[recalls >= 0.75][-1]:.3f}"
        )


if __name__ == "__main__":
    run_step(main)
