"""Fitting the breakpoint model."""

import logging
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from asmaudit.contigs.features import window_features
from asmaudit.contigs.model import LAYOUTS, SAME_EVENT, SINGLE_END, ContigModel, Scorer, read_layout
from asmaudit.errors import AuditError
from asmaudit.evidence.store import Evidence, Library
from asmaudit.training.dataset import Case
from asmaudit.training.labels import SHORTEST_LABELLED
from asmaudit.training.truth import distance_to_breakpoint

log = logging.getLogger(__name__)

# Windows between this and SAME_EVENT from a breakpoint show part of its evidence, and are neither right nor wrong.
AT_BREAKPOINT = 100
# Planted errors are plain to see and soon learnt. Assemblers' errors are the ones that users have.
PLANTED_WEIGHT = 0.3
MOST_TREES = 1500
PARAMETERS = {
    "objective": "binary",
    "metric": "binary_logloss",
    "learning_rate": 0.03,
    "num_leaves": 31,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 20,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}

View = tuple[Case, Evidence]


def _views(cases: list[Case], layout: str) -> list[View]:
    """Few samples are mapped as single-end reads, so paired ones serve for those too, with their mates hidden."""
    views = []
    for case in cases:
        evidence = case.evidence
        if layout == SINGLE_END:
            unpaired = [Library(library.read_length, 0, 0, 0) for library in evidence.summary.libraries]
            evidence = replace(evidence, summary=replace(evidence.summary, libraries=unpaired))
        if read_layout(evidence) == layout:
            views.append((case, evidence))
    return views


def _examples(views: list[View], split: str) -> lightgbm.Dataset:
    features, labels, weights = [], [], []
    for case, evidence in views:
        is_labelled = evidence.contigs["length"].to_numpy() >= SHORTEST_LABELLED
        for windows in evidence.windows():
            distance = distance_to_breakpoint(case, windows)
            kept = is_labelled[windows["contig"]] & ((distance <= AT_BREAKPOINT) | (distance > SAME_EVENT))
            features.append(window_features(windows, evidence)[kept])
            labels.append(distance[kept] <= AT_BREAKPOINT)
            weights.append(np.where(labels[-1] & (case.recipe.design == "planted"), PLANTED_WEIGHT, 1))
    if not any(label.any() for label in labels):
        raise AuditError(f"the {split} samples hold no misassembly to learn from: simulate more")
    log.info("%s: %d windows, %d at breakpoints", split, sum(map(len, labels)), sum(map(np.sum, labels)))
    return lightgbm.Dataset(pd.concat(features), np.concatenate(labels), weight=np.concatenate(weights))


def _calibrate(trees: lightgbm.Booster, views: list[View], threads: int) -> Scorer:
    """Platt scaling of the peaks, on families that the trees have not seen."""
    margins, labels, weights = [], [], []
    for case, evidence in views:
        peaks = Scorer(trees).peaks(evidence, threads)
        peaks = peaks[evidence.contigs["length"].to_numpy()[peaks["contig"]] >= SHORTEST_LABELLED]
        margins.append(peaks[["margin"]].to_numpy())
        labels.append(distance_to_breakpoint(case, peaks) <= SAME_EVENT)
        weights.append(np.full(len(peaks), PLANTED_WEIGHT if case.recipe.design == "planted" else 1))
    fit = LogisticRegression().fit(np.vstack(margins), np.concatenate(labels), np.concatenate(weights))
    return Scorer(trees, float(fit.coef_[0, 0]), float(fit.intercept_[0]))


def _fit_scorer(train: list[View], validation: list[View], seed: int, threads: int) -> Scorer:
    training, validating = _examples(train, "train"), _examples(validation, "validation")
    trees = lightgbm.train(
        PARAMETERS | {"seed": seed, "num_threads": threads},
        training,
        MOST_TREES,
        valid_sets=[validating.set_reference(training)],
        callbacks=[lightgbm.early_stopping(60, verbose=False)],
    )
    log.info("Kept %d trees", trees.best_iteration)
    return _calibrate(trees, validation, threads)


def fit_contig_model(train: list[Case], validation: list[Case], seed: int, threads: int) -> ContigModel:
    return ContigModel(
        {layout: _fit_scorer(_views(train, layout), _views(validation, layout), seed, threads) for layout in LAYOUTS}
    )
