"""`asmaudit evaluate long-reads`: breakpoints and the score, on assemblies of long reads."""

from pathlib import Path

import pandas as pd

from asmaudit.contigs.model import load_contig_model
from asmaudit.contigs.predict import FLAG_PROBABILITY, predict_contigs
from asmaudit.models import DEFAULT
from asmaudit.training.dataset import genomes_of, read_cases
from asmaudit.training.evaluate import predict_scores, refuse_seen_families, score_figures
from asmaudit.training.fit_long import count_calls, long_figures
from asmaudit.training.metrics import write_evaluation
from asmaudit.training.recipes import LONG


def evaluate_long_reads(
    dataset: Path, outdir: Path, model: str | Path = DEFAULT, split: str = "test", threads: int = 1
) -> pd.DataFrame:
    cases, loaded, rows = read_cases(dataset, split, threads, [LONG]), load_contig_model(model), []
    refuse_seen_families("contigs", model, genomes_of(cases), split)
    for case in cases:
        breakpoints = predict_contigs(case.evidence, loaded, threads).breakpoints
        sure = breakpoints[breakpoints["score"] >= 1000 * FLAG_PROBABILITY]
        rows.append(count_calls(case, sure[["contig"]].assign(position=sure["start"])))
    counts, scores = pd.DataFrame(rows), predict_scores(cases, DEFAULT, model, threads)
    predictions = counts.merge(scores.drop(columns="subset"), "left", ["sample", "assembler"])
    return write_evaluation(predictions, long_figures(counts) + score_figures(scores), outdir)
