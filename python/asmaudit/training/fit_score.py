"""Fitting the score model."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from asmaudit.contigs.model import ContigModel
from asmaudit.contigs.predict import predict_contigs
from asmaudit.errors import AuditError
from asmaudit.score.model import Observed, ScoreModel, observe
from asmaudit.score.predict import score_status
from asmaudit.tables import OK
from asmaudit.training.dataset import Case
from asmaudit.training.truth import true_figures

# The other designs are too shallow or sequence only parts of their genomes, so they have no true score.
SCORED_DESIGNS = ("planted", "isolate", "community", "benchmark")


class Scorable(NamedTuple):
    case: Case
    observed: Observed
    truth: dict[str, float]


def scorable_cases(cases: list[Case], contig_model: ContigModel, threads: int) -> list[Scorable]:
    """The cases that get a score and have a true one."""
    rows = []
    for case in cases:
        observed = observe(case.evidence, predict_contigs(case.evidence, contig_model, threads).breakpoints)
        if score_status(case.evidence, observed) == OK and not np.isnan((truth := true_figures(case))["score"]):
            rows.append(Scorable(case, observed, truth))
    if not rows:
        raise AuditError("no sample is deep enough to be scored: simulate more")
    return rows


def fit_score_model(rows: list[Scorable]) -> ScoreModel:
    def residuals(weights: np.ndarray) -> list[float]:
        model = ScoreModel(*weights)
        return [model.estimate(row.observed).score - row.truth["score"] for row in rows]

    # A soft loss, because one missed breakpoint in a long contig costs many points whatever the weights.
    fit = least_squares(residuals, [1, 1, 100], bounds=(0, np.inf), x_scale=[1, 1, 1000], loss="soft_l1", f_scale=3)
    return ScoreModel(*(round(float(weight), 4) for weight in fit.x))
