"""Training EvalDNA as its paper did: choose metrics, compare six kinds of regression, and keep the best."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_regression
from sklearn.inspection import permutation_importance
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold

from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import require_file
from asmaudit.models import EVALDNA, seal_model
from asmaudit.score.evaldna.metrics import METRICS
from asmaudit.score.evaldna.model import FOREST, LEAF, EvaldnaModel, Forest, new_regressor
from asmaudit.training.sealing import new_model

FEWEST_ROWS = 30
TEST_SHARE = 0.2
LEAST_CORRELATION, COLLINEAR = 0.1, 0.9
MOST_METRICS = 6
GRIDS: dict[str, dict[str, list[float]]] = {
    FOREST: {},
    "linear": {},
    "elastic net": {"fit__alpha": [0.01, 0.1, 1], "fit__l1_ratio": [0.1, 0.5, 1]},
    "nearest neighbours": {"fit__n_neighbors": [3, 5, 9]},
    "linear SVM": {"fit__C": [1, 10]},
    "polynomial SVM": {"fit__C": [1, 10], "fit__degree": [2, 3]},
}


def _read_rows(path: Path) -> pd.DataFrame:
    """With `is_test`: from the `split` or `paper_split` column if there is one, and at random otherwise."""
    require_file(path)
    table = pd.read_csv(path, sep="[\t,]", engine="python", encoding="utf-8-sig").rename(
        columns={"paper_split": "split"}
    )
    metrics = [name for name in METRICS if name in table]
    if "score" not in table or not metrics:
        raise AuditError(f"{path}: needs a score column, and some of {', '.join(METRICS)}")
    rows = table[["score", *metrics]].apply(pd.to_numeric, errors="coerce")
    if rows.isna().any(axis=None):
        raise AuditError(f"{path}: has no number for {rows.isna().any().idxmax()} in some row")
    drawn = np.random.default_rng(0).permutation(len(rows)) < TEST_SHARE * len(rows)
    rows["is_test"] = table["split"] == "test" if "split" in table else drawn
    if len(rows) < FEWEST_ROWS or not 2 <= rows["is_test"].sum() <= len(rows) / 2:
        raise AuditError(f"{path}: needs {FEWEST_ROWS} rows or more, of which between two and half are for the test")
    return pd.DataFrame(rows)


def _linear_bic(rows: pd.DataFrame, scores: pd.Series) -> float:
    terms = np.column_stack([np.ones(len(rows)), rows])
    misses = terms @ np.linalg.lstsq(terms, scores)[0] - scores
    return float(len(rows) * np.log(np.mean(misses**2) + 1e-12) + terms.shape[1] * np.log(len(rows)))


def select_metrics(rows: pd.DataFrame, scores: pd.Series) -> list[str]:
    """Drop those barely correlated with the score, then the less telling of each collinear pair, then try subsets."""
    rows = rows.loc[:, rows.nunique() > 1]
    rows = rows.loc[:, rows.corrwith(scores).abs() >= LEAST_CORRELATION]
    if rows.columns.empty:
        raise AuditError("no metric is correlated with the score")
    forest = new_regressor(FOREST, fit__n_estimators=50, fit__max_features="sqrt").fit(rows, scores)
    worth = {
        "importance": permutation_importance(forest, rows, scores, random_state=0).importances_mean,
        "information": mutual_info_regression(rows, scores, random_state=0),
    }
    kept: list[str] = []
    for name in pd.DataFrame(worth, rows.columns).rank().sum(axis=1).sort_values(ascending=False, kind="stable").index:
        if all(abs(rows[name].corr(rows[other])) < COLLINEAR for other in kept):
            kept.append(name)
    subsets = (list(subset) for size in range(1, MOST_METRICS + 1) for subset in combinations(kept, size))
    return min(subsets, key=lambda subset: _linear_bic(rows[subset], scores))


def _as_forest(fitted: Any) -> Forest:
    trees = [tree.tree_ for tree in fitted["fit"].estimators_]
    is_leaf = np.concatenate([tree.children_left < 0 for tree in trees])
    value = np.where(
        is_leaf,
        np.concatenate([tree.value[:, 0, 0] for tree in trees]),
        np.concatenate([tree.threshold for tree in trees]),
    )
    steps = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
    return Forest(
        roots=np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        feature=np.where(is_leaf, LEAF, np.concatenate([tree.feature for tree in trees])).astype(np.int8),
        value=value.astype(np.float32),
        right_step=np.where(is_leaf, 0, steps).astype(np.int32),
    )


def fit_evaldna(rows: pd.DataFrame, scores: pd.Series, kind: str = FOREST) -> EvaldnaModel:
    """Settings other than the forest's are tuned by cross-validation."""
    settings: dict[str, Any] = {"kind": kind, "ranges": rows.agg(["min", "max"]).to_dict("list")}
    if kind == FOREST:
        forest = new_regressor(kind, fit__max_features=min(2, rows.shape[1]))
        return EvaldnaModel(settings, _as_forest(forest.fit(rows.to_numpy(), scores)))
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(new_regressor(kind), GRIDS[kind], scoring="neg_mean_squared_error", cv=folds)
    settings["parameters"] = search.fit(rows.to_numpy(), scores).best_params_
    return EvaldnaModel(settings | {"rows": rows.to_numpy().tolist(), "scores": scores.tolist()}, None)


def train_evaldna(
    table: Path, outdir: Path, metrics: Sequence[str] = (), kinds: Sequence[str] = (), credit: str = ""
) -> pd.DataFrame:
    """Returns each kind's figures on the test rows. The best is refitted on all rows, and stored."""
    rows = _read_rows(table)
    is_test, scores = rows.pop("is_test"), rows.pop("score")
    for given, known in ((metrics, list(rows.columns)), (kinds, list(GRIDS))):
        if unknown := [name for name in given if name not in known]:
            raise AuditError(f"{unknown[0]}: is not one of {', '.join(known)}")
    with new_model(outdir) as folder:
        rows = rows[list(metrics) or select_metrics(rows[~is_test], scores[~is_test])]
        figures = []
        for kind in kinds or GRIDS:
            estimates = fit_evaldna(rows[~is_test], scores[~is_test], kind).judge(rows[is_test])["evaldna_raw"]
            pair = scores[is_test], estimates
            figures.append({"kind": kind, "R2": r2_score(*pair), "RMSE": root_mean_squared_error(*pair)})
        comparison = pd.DataFrame(figures).sort_values("RMSE", kind="stable").round(3)
        fit_evaldna(rows, scores, comparison["kind"].iloc[0]).save(folder)
        options = [*(f"--metric {name}" for name in metrics), *(f"--kind '{kind}'" for kind in kinds)]
        description = {
            "method": EVALDNA,
            "command": " ".join(["asmaudit train evaldna TABLE", *options, "--outdir MODEL"]),
            "data": {"rows": len(rows), "test_rows": int(is_test.sum()), "metrics": list(rows), "credit": credit},
            "split": "The figures are from fits that left out the test rows. The best kind was then refitted on all.",
            "test_figures": comparison.to_dict("records"),
        }
        seal_model(folder, "score", description)
    return comparison
