"""Fitting the score model."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from asmaudit.contigs.model import ContigModel
from asmaudit.contigs.predict import predict_contigs
from asmaudit.errors import AuditError
from asmaudit.score.model import SCORED_DEPTH, Observed, Weights, observe, phred
from asmaudit.score.predict import score_status
from asmaudit.tables import OK
from asmaudit.training.dataset import Case
from asmaudit.training.sealing import read_genomes
from asmaudit.training.true_score import true_figures


class Scorable(NamedTuple):
    case: Case
    observed: Observed
    truth: dict[str, float]


def _scored_references(case: Case) -> pd.DataFrame:
    """Those of the species that are deep enough. A species counts once, and its strains share that by their depths."""
    references = case.sample_table("references").set_index("reference")
    depths = pd.Series(case.recipe.depths)
    together = depths.groupby(read_genomes(case.sample_folder)["species_cluster"]).transform("sum")
    genomes = references.index.str.rpartition(":").get_level_values(0)
    return references.assign(weight=genomes.map((depths / together)[together >= SCORED_DEPTH].to_dict())).dropna()


def scorable_cases(cases: list[Case], contig_model: ContigModel, threads: int) -> list[Scorable]:
    """The cases that get a score and have a true one."""
    rows = []
    for case in cases:
        observed = observe(case.evidence, predict_contigs(case.evidence, contig_model, threads).breakpoints)
        references = _scored_references(case)
        if score_status(case.evidence, observed) == OK and len(references):
            rows.append(Scorable(case, observed, true_figures(case.folder, references, observed.contigs.index)))
    if not rows:
        raise AuditError("no sample is deep enough to be scored: simulate more")
    return rows


def _fit_error_weights(rows: list[Scorable]) -> list[float]:
    signs, bases = np.array([row.observed.error_signs for row in rows]), [row.observed.lengths.sum() for row in rows]

    def residuals(weights: np.ndarray) -> list[float]:
        return [phred(*pair) - row.truth["qv"] for row, *pair in zip(rows, signs @ weights, bases, strict=True)]

    fit = least_squares(residuals, np.full(signs.shape[1], 0.01), bounds=(0, np.inf), x_scale="jac", loss="soft_l1")
    return [round(float(weight), 6) for weight in fit.x]


def fit_weights(rows: list[Scorable]) -> Weights:
    """Those for long reads stay at 0 unless the rows have such reads."""
    error_weights = _fit_error_weights(rows)

    def residuals(weights: np.ndarray) -> list[float]:
        model = Weights(error_weights, *weights)
        return [model.estimate(row.observed).score - row.truth["score"] for row in rows]

    for_long = [0.5, 0.5, 20] * any(row.case.evidence.summary.has_long_reads for row in rows)
    start, scales = [1, 1, 100, *for_long], [1, 1, 1000, *for_long]
    # A soft loss, because one missed breakpoint in a long contig costs many points whatever the weights.
    fit = least_squares(residuals, start, bounds=(0, np.inf), x_scale=scales, loss="soft_l1", f_scale=3, ftol=1e-4)
    return Weights(error_weights, *(round(float(weight), 4) for weight in fit.x))
