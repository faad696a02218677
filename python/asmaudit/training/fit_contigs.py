"""Fitting the breakpoint model."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from asmaudit.contigs.features import window_features
from asmaudit.contigs.model import (
    KINDS,
    LAYOUTS,
    SAME_EVENT,
    SINGLE_END,
    ContigModel,
    Scorer,
    as_matrix,
    read_layout,
)
from asmaudit.errors import AuditError
from asmaudit.evidence.store import Evidence, Library
from asmaudit.training.dataset import ASSEMBLED, Case
from asmaudit.training.labels import SHORTEST_LABELLED
from asmaudit.training.truth import nearest_breakpoints

log = logging.getLogger(__name__)

# Windows between this and SAME_EVENT from a breakpoint show part of its evidence, and are neither right nor wrong.
AT_BREAKPOINT = 100
ON_BREAKPOINT = 50
# Made-up errors are plainer and more common than assemblers', which are the ones that users have.
MADE_UP_WEIGHT = 0.3
# A rejoined assembly repeats most of the real one's sound windows, so a share of them will do.
REJOINED_SOUND_SHARE = 0.3
MOST_TREES = {"finder": 1500, "locator": 200, "classifier": 60}
PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 31,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 20,
    "feature_fraction": 0.15,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}

View = tuple[Case, Evidence]


@dataclass(frozen=True)
class Examples:
    """Windows: their features, and in `truth` their `distance` to a breakpoint, its `kind`, and their `origin`."""

    names: list[str]
    matrix: np.ndarray
    truth: pd.DataFrame

    def dataset(self, rows: pd.Series, labels: pd.Series, weights: np.ndarray | None = None) -> lightgbm.Dataset:
        weight = None if weights is None else weights[rows]
        return lightgbm.Dataset(self.matrix[rows], labels[rows].to_numpy(), weight=weight, feature_name=self.names)

    def for_finder(self, only_real: bool = False) -> lightgbm.Dataset:
        distance, is_real = self.truth["distance"], self.truth["origin"] == ASSEMBLED
        label = distance <= AT_BREAKPOINT
        rows = (label | (distance > SAME_EVENT)) & (is_real if only_real and label[is_real].any() else True)
        return self.dataset(rows, label, np.where(label & ~is_real, MADE_UP_WEIGHT, 1))

    def for_locator(self) -> lightgbm.Dataset:
        return self.dataset(self.truth["distance"] <= SAME_EVENT, self.truth["distance"] <= ON_BREAKPOINT)

    def for_classifier(self) -> lightgbm.Dataset:
        kinds = self.truth["kind"].map({kind: number for number, kind in enumerate(KINDS)})
        return self.dataset(self.truth["distance"] <= AT_BREAKPOINT, kinds)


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


def _examples(views: list[View], split: str, rng: np.random.Generator) -> Examples:
    matrices, truths, names = [], [], []
    for case, evidence in views:
        is_labelled = evidence.contigs["length"].to_numpy() >= SHORTEST_LABELLED
        for windows in evidence.windows():
            truth = nearest_breakpoints(case, windows.contigs, windows.positions).assign(origin=case.origin)
            is_drawn = rng.random(len(truth)) < (REJOINED_SOUND_SHARE if case.origin == "rejoined" else 1)
            kept = is_labelled[windows.contigs] & (is_drawn | (truth["distance"] <= SAME_EVENT).to_numpy())
            features = window_features(windows, evidence)
            names = list(features)
            matrices.append(as_matrix(features, names)[kept])
            truths.append(truth[kept])
    positives = sum((truth["distance"] <= AT_BREAKPOINT).sum() for truth in truths)
    if not positives:
        raise AuditError(f"the {split} samples hold no misassembly to learn from: simulate more")
    log.info("%s: %d windows, %d at breakpoints", split, sum(map(len, truths)), positives)
    return Examples(names, np.vstack(matrices), pd.concat(truths, ignore_index=True))


def _calibrate(scorer: Scorer, views: list[View], threads: int) -> Scorer:
    """Platt scaling of the peaks, on families that the trees have not seen, and on real assemblies if there are any."""
    margins, labels = [], []
    for case, evidence in [view for view in views if view[0].origin == ASSEMBLED] or views:
        peaks = scorer.peaks(evidence, threads)
        peaks = peaks[evidence.contigs["length"].to_numpy()[peaks["contig"]] >= SHORTEST_LABELLED]
        margins.append(peaks[["margin"]].to_numpy())
        truth = nearest_breakpoints(case, peaks["contig"].to_numpy(), peaks["position"].to_numpy())
        labels.append(truth["distance"] <= SAME_EVENT)
    if len(np.unique(np.concatenate(labels))) < 2:
        raise AuditError("the validation samples hold too few misassemblies to calibrate on: simulate more")
    fit = LogisticRegression().fit(np.vstack(margins), np.concatenate(labels))
    return replace(scorer, slope=float(fit.coef_[0, 0]), intercept=float(fit.intercept_[0]))


def _fit_scorer(train: list[View], validation: list[View], start: Scorer | None, seed: int, threads: int) -> Scorer:
    rng = np.random.default_rng(seed)
    training, validating = _examples(train, "train", rng), _examples(validation, "validation", rng)

    def boost(
        role: str, rows: lightgbm.Dataset, stopping_rows: lightgbm.Dataset, **parameters: Any
    ) -> lightgbm.Booster:
        trees = lightgbm.train(
            PARAMETERS | {"seed": seed, "num_threads": threads} | parameters,
            rows,
            MOST_TREES[role],
            valid_sets=[stopping_rows.set_reference(rows)],
            init_model=getattr(start, role, None),
            callbacks=[lightgbm.early_stopping(60, verbose=False)],
        )
        log.info("The %s keeps %d rounds", role, trees.best_iteration)
        return trees

    kinds = {"objective": "multiclass", "num_class": len(KINDS), "learning_rate": 0.15}
    scorer = Scorer(
        boost("finder", training.for_finder(), validating.for_finder(only_real=True)),
        boost("locator", training.for_locator(), validating.for_locator(), learning_rate=0.06),
        boost("classifier", training.for_classifier(), validating.for_classifier(), **kinds),
    )
    return _calibrate(scorer, validation, threads)


def fit_contig_model(
    train: list[Case], validation: list[Case], start: ContigModel | None, seed: int, threads: int
) -> ContigModel:
    """With `start`, trees are added to that model's."""
    scorers = {}
    for layout in LAYOUTS:
        views = _views(train, layout), _views(validation, layout)
        scorers[layout] = _fit_scorer(*views, start.scorers[layout] if start else None, seed, threads)
    return ContigModel(scorers)
