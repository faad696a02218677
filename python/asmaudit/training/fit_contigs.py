"""Fitting the breakpoint model."""

import logging
from dataclasses import dataclass, replace
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd
from scipy.optimize import minimize

from asmaudit.contigs.features import as_matrix, window_features
from asmaudit.contigs.model import (
    KINDS,
    LAYOUTS,
    SINGLE_END,
    ContigModel,
    Scorer,
    read_layout,
)
from asmaudit.contigs.peaks import SAME_EVENT
from asmaudit.contigs.results import SHORTEST_CONTIG
from asmaudit.errors import AuditError
from asmaudit.evidence.store import Evidence, Library
from asmaudit.training.dataset import ASSEMBLED, Case
from asmaudit.training.fit_perceptron import fit_perceptron
from asmaudit.training.labels import SHORTEST_LABELLED
from asmaudit.training.recipes import REJOINED, RESEQUENCED
from asmaudit.training.truth import nearest_breakpoints

log = logging.getLogger(__name__)

# Within these distances of a breakpoint, a window is a positive for the perceptron, the finder and the locator.
NEAR_BREAKPOINT, AT_BREAKPOINT, ON_BREAKPOINT = 250, 100, 50
# MetaQUAST marks one end of the repeat at a false join. Windows as far as its other end are neither right nor wrong.
SOUND_FROM = 1000
# Made-up errors are plainer and more common than assemblers', which are the ones that users have.
MADE_UP_WEIGHT = 0.4
# A rejoined assembly repeats most of the real one's sound windows, so a share of them will do.
REJOINED_SOUND_SHARE = 0.3
FOLDS, FEWEST_SAMPLES_TO_FOLD = 2, 6
MOST_TREES = {"finder": 600, "locator": 200, "classifier": 60}
PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 24,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 20,
    "feature_fraction": 0.2,
    "max_bin": 31,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}

View = tuple[Case, Evidence]


@dataclass(frozen=True)
class Examples:
    """Windows: their features, and in `truth` their `distance` to a breakpoint, its `kind`, `origin` and `sample`."""

    names: list[str]
    matrix: np.ndarray
    truth: pd.DataFrame

    def dataset(self, rows: pd.Series, labels: pd.Series, weights: np.ndarray | None = None) -> lightgbm.Dataset:
        weight = None if weights is None else weights[rows]
        return lightgbm.Dataset(self.matrix[rows], labels[rows].to_numpy(), weight=weight, feature_name=self.names)

    def without(self, samples: list[str]) -> Self:
        rows = ~self.truth["sample"].isin(samples)
        return replace(self, matrix=self.matrix[rows], truth=self.truth[rows])

    def _within(self, reach: int) -> tuple[pd.Series, pd.Series, np.ndarray]:
        """The rows to use, all rows' labels, and their weights."""
        label = self.truth["distance"] <= reach
        weights = np.where(label & (self.truth["origin"] != ASSEMBLED), MADE_UP_WEIGHT, 1)
        return label | (self.truth["distance"] > SOUND_FROM), label, weights

    def for_perceptron(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, label, weights = self._within(NEAR_BREAKPOINT)
        return self.matrix[rows], label[rows].to_numpy(), weights[rows]

    def for_finder(self) -> lightgbm.Dataset:
        return self.dataset(*self._within(AT_BREAKPOINT))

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
            truth = nearest_breakpoints(case, windows.contigs, windows.positions)
            truth = truth.assign(origin=case.origin, sample=case.recipe.name)
            is_drawn = rng.random(len(truth)) < (REJOINED_SOUND_SHARE if case.origin == REJOINED else 1)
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


def _labelled_peaks(scorer: Scorer, views: list[View], threads: int) -> list[pd.DataFrame]:
    """Of the cases that are like users': not rejoined, and mapped with the reads that built them."""
    tables = []
    for case, evidence in views:
        if case.origin == REJOINED or case.mapping == RESEQUENCED:
            continue
        peaks = scorer.peaks(evidence, threads)
        contigs = evidence.contigs.iloc[peaks["contig"]]
        is_wrong = contigs["contig"].isin(case.labels("breakpoints")["contig"]).to_numpy()
        worth = 1 if case.origin == ASSEMBLED else MADE_UP_WEIGHT
        tables.append(peaks.assign(is_wrong=is_wrong, worth=worth)[contigs["length"].to_numpy() >= SHORTEST_CONTIG])
    return tables


def _calibrate(scorer: Scorer, cases: list[pd.DataFrame]) -> Scorer:
    """Scale the margins so that the contigs' labels are likeliest. `cases` are peaks of samples new to their scorer."""
    peaks = pd.concat(table.assign(case=number) for number, table in enumerate(cases))
    groups = peaks.groupby(["case", "contig"])
    owners, labels = groups.ngroup().to_numpy(), groups[["is_wrong", "worth"]].first()

    def cost(scaling: np.ndarray) -> float:
        hazards = np.bincount(owners, np.logaddexp(0, scaling[0] * peaks["margin"] + scaling[1]))
        misfits = np.where(labels["is_wrong"], -np.log(1e-9 - np.expm1(-hazards)), hazards)
        # A weak pull towards no scaling, which decides when the samples are few.
        return float(misfits @ labels["worth"] + 4 * (scaling[0] - 1) ** 2 + scaling[1] ** 2)

    slope, intercept = minimize(cost, [1, 0]).x
    return replace(scorer, slope=round(float(slope), 4), intercept=round(float(intercept), 4))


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

    def finders(examples: Examples) -> dict[str, Any]:
        return {
            "perceptron": fit_perceptron(*examples.for_perceptron(), start.perceptron if start else None, seed),
            "finder": boost("finder", examples.for_finder(), validating.for_finder(), extra_trees=True),
        }

    kinds = {"objective": "multiclass", "num_class": len(KINDS), "learning_rate": 0.15}
    scorer = Scorer(
        **finders(training),
        locator=boost("locator", training.for_locator(), validating.for_locator()),
        classifier=boost("classifier", training.for_classifier(), validating.for_classifier(), **kinds),
    )
    # Communities differ twofold in how often the same signs mean a misassembly, so a few cannot set the scale.
    peaks = _labelled_peaks(scorer, validation, threads)
    samples = sorted(set(training.truth["sample"][training.truth["distance"] <= AT_BREAKPOINT]))
    for fold in range(FOLDS if len(samples) >= FEWEST_SAMPLES_TO_FOLD else 0):
        held_out = list(np.random.default_rng(seed).permutation(samples)[fold::FOLDS])
        views = [view for view in train if view[0].recipe.name in held_out]
        peaks += _labelled_peaks(replace(scorer, **finders(training.without(held_out))), views, threads)
    return _calibrate(scorer, peaks)


def fit_contig_model(
    train: list[Case], validation: list[Case], start: ContigModel | None, seed: int, threads: int
) -> ContigModel:
    """With `start`, its perceptrons are trained further and trees are added to its own."""
    scorers = {}
    for layout in LAYOUTS:
        views = _views(train, layout), _views(validation, layout)
        scorers[layout] = _fit_scorer(*views, start.scorers[layout] if start else None, seed, threads)
    return ContigModel(scorers, start.long_trees if start else None)
