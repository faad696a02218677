"""EvalDNA's regression from metrics to a score, and the range within which it may be believed."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from asmaudit.models import open_model
from asmaudit.tables import OK

SETTINGS, TREES = "settings.json", "trees.safetensors.gz"
FOREST = "random forest"
LEAF = -1


class Forest(NamedTuple):
    """Nodes of all trees. A left child follows its parent. `value` is a split's threshold, or a leaf's estimate."""

    roots: np.ndarray
    feature: np.ndarray
    value: np.ndarray
    right_step: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        estimates = np.zeros(len(rows))
        for root in self.roots:
            nodes, active = np.full(len(rows), root), np.arange(len(rows))
            while len(active := active[self.feature[nodes[active]] != LEAF]):
                here = nodes[active]
                goes_left = rows[active, self.feature[here]].astype(np.float32) <= self.value[here]
                nodes[active] += np.where(goes_left, 1, self.right_step[here])
            estimates += self.value[nodes]
        return estimates / len(self.roots)


def new_regressor(kind: str, **parameters: Any) -> Any:
    """One of the paper's six. All but the forest see standardised metrics."""
    from sklearn import ensemble, linear_model, neighbors, pipeline, preprocessing, svm

    regressors = {
        # R's defaults, which EvalDNA used.
        FOREST: ensemble.RandomForestRegressor(500, min_samples_split=5, max_features=2, random_state=0),
        "linear": linear_model.LinearRegression(),
        "elastic net": linear_model.ElasticNet(max_iter=10_000),
        "nearest neighbours": neighbors.KNeighborsRegressor(),
        "linear SVM": svm.SVR(kernel="linear"),
        "polynomial SVM": svm.SVR(kernel="poly", coef0=1),
    }
    steps = [("scale", "passthrough" if kind == FOREST else preprocessing.StandardScaler()), ("fit", regressors[kind])]
    return pipeline.Pipeline(steps).set_params(**parameters)


@dataclass(frozen=True)
class EvaldnaModel:
    """`settings` has the `kind`, and each metric's training `ranges`.

    A kind other than the forest is fitted anew from its `parameters`, `rows` and `scores`, so that nothing is pickled.
    """

    settings: dict[str, Any]
    forest: Forest | None

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        if self.forest:
            return self.forest.predict(rows)
        regressor = new_regressor(self.settings["kind"], **self.settings["parameters"])
        return np.asarray(regressor.fit(self.settings["rows"], self.settings["scores"]).predict(rows))

    def judge(self, metrics: pd.DataFrame) -> pd.DataFrame:
        """`score`, `evaldna_raw` and `status`, for rows of metrics."""
        ranges = pd.DataFrame(self.settings["ranges"])
        rows = metrics[ranges.columns].fillna(0)
        raw = pd.Series(self._predict(rows.to_numpy(float)), rows.index).round(2)
        is_outside = (rows < ranges.iloc[0]) | (rows > ranges.iloc[1])
        faults = pd.Series([", ".join(ranges.columns[row]) for row in is_outside.to_numpy()], rows.index)
        status = ("outside the training range: " + faults).where(faults != "", OK)
        return pd.DataFrame({"score": raw.where(status == OK), "evaldna_raw": raw, "status": status})

    def save(self, folder: Path) -> None:
        (folder / SETTINGS).write_text(json.dumps(self.settings, indent=1) + "\n")
        if self.forest:
            (folder / TREES).write_bytes(gzip.compress(save(self.forest._asdict()), mtime=0))


def load_evaldna(choice: str | Path) -> EvaldnaModel:
    folder = open_model("score", choice).folder
    settings = json.loads((folder / SETTINGS).read_text())
    is_forest = settings["kind"] == FOREST
    return EvaldnaModel(settings, Forest(**load(gzip.decompress((folder / TREES).read_bytes()))) if is_forest else None)
