"""`asmaudit evaluate long-reads`: breakpoints and the score, on assemblies of long reads."""

from pathlib import Path

import pandas as pd

from asmaudit.contigs.model import ContigModel, load_contig_model
from asmaudit.contigs.predict import FLAG_PROBABILITY, predict_contigs
from asmaudit.models import DEFAULT
from asmaudit.training.dataset import Case, genomes_of, read_cases
from asmaudit.training.evaluate import predict_scores, refuse_seen_families, score_figures
from asmaudit.training.fit_long import count_calls, long_figures
from asmaudit.training.metrics import write_evaluation
from asmaudit.training.recipes import LONG


def sure_calls(case: Case, model: ContigModel, threads: int) -> pd.DataFrame:
    """The `contig` and `position` of each breakpoint that is likelier than not."""
    breakpoints = predict_contigs(case.evidence, model, threads).breakpoints
    sure = breakpoints[breakpoints["score"] >= 1000 * FLAG_PROBABILITY]
    return sure[["contig"]].assign(position=sure["start"])


def evaluate_long_reads(
    dataset: Path, outdir: Path, model: str | Path = DEFAULT, split: str = "test", threads: int = 1
) -> pd.DataFrame:
    cases, loaded = read_cases(dataset, split, threads, [LONG]), load_contig_model(model)
    refuse_seen_families("contigs", model, genomes_of(cases), split)
    counts = pd.DataFrame(count_calls(case, sure_calls(case, loaded, threads)) for case in cases)
    scores = predict_scores(cases, DEFAULT, model, threads)
    predictions = counts.merge(scores.drop(columns="subset"), "left", ["sample", "assembler"])
    return write_evaluation(predictions, long_figures(counts) + score_figures(scores), outdir)
