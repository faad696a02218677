"""The breakpoint model: a network and trees score candidate windows, and each local best gets a probability."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from asmaudit.contigs.features import Features, window_features
from asmaudit.contigs.perceptron import Weights, logits, standardised
from asmaudit.evidence.store import Evidence, Windows, longest_units
from asmaudit.models import DEFAULT, open_model
from asmaudit.parallel import ordered_map

TREES = "{layout}.{role}.txt.gz"
PERCEPTRON = "{layout}.perceptron.safetensors"
CALIBRATION = "calibration.json"
PAIRED, SINGLE_END = LAYOUTS = ("paired", "single-end")
ROLES = ("finder", "locator", "classifier")
KINDS = ("misjoin", "relocation", "inversion")
# Candidates this close are taken for one event: its stray mates reach about so far.
SAME_EVENT = 400
# Most windows get a margin under this from the network, and are not shown to the trees.
PLAINLY_SOUND = -6.0


def local_peaks(scored: pd.DataFrame) -> pd.DataFrame:
    """The rows, sorted by `contig` and `position`, that no row within SAME_EVENT beats on `margin`."""
    contig, position, margin = (scored[column].to_numpy() for column in ("contig", "position", "margin"))
    beaten = np.zeros(len(scored), bool)
    for step in range(1, len(scored)):
        close = (contig[step:] == contig[:-step]) & (position[step:] - position[:-step] <= SAME_EVENT)
        if not close.any():
            break
        beaten[step:] |= close & (margin[:-step] >= margin[step:])
        beaten[:-step] |= close & (margin[:-step] < margin[step:])
    return scored[~beaten]


def _located(peaks: pd.DataFrame, scored: pd.DataFrame) -> np.ndarray:
    """For each peak, the position of the window of its event that the locator likes best."""
    places, at = ((rows["contig"].to_numpy() << 40) + rows["position"].to_numpy() for rows in (scored, peaks))
    firsts, lasts = (
        np.searchsorted(places, at - SAME_EVENT),
        np.searchsorted(places, at + SAME_EVENT, "right"),
    )
    nearness, best = scored["nearness"].to_numpy(), np.searchsorted(places, at)
    for step in range((lasts - firsts).max(initial=0)):
        other = np.minimum(firsts + step, lasts - 1)
        best = np.where(nearness[other] > nearness[best], other, best)
    return np.asarray(scored["position"].to_numpy()[best])


def read_layout(evidence: Evidence) -> str:
    return PAIRED if longest_units(evidence.summary.libraries)[1] else SINGLE_END


def as_matrix(features: Features, names: list[str]) -> np.ndarray:
    return np.array([features[name] for name in names], np.float32).T


@dataclass(frozen=True)
class Scorer:
    """Perceptron and finder say if a breakpoint is near a window, the locator if at it, the classifier its kind."""

    perceptron: Weights
    finder: lightgbm.Booster
    locator: lightgbm.Booster
    classifier: lightgbm.Booster
    slope: float = 1
    intercept: float = 0

    def _score(self, windows: Windows, evidence: Evidence) -> pd.DataFrame:
        def margins(trees: lightgbm.Booster, rows: np.ndarray) -> np.ndarray:
            return np.asarray(trees.predict(rows, raw_score=True, num_threads=1))

        matrix = as_matrix(window_features(windows, evidence), self.finder.feature_name())
        # In double precision, so that a row's place in its batch cannot show in the figures.
        margin = logits(standardised(matrix, self.perceptron).astype(float), self.perceptron)
        nearness, kind = np.full(len(margin), -np.inf), np.zeros(len(margin), int)
        if (is_open := margin > PLAINLY_SOUND).any():
            rows = matrix[is_open]
            margin[is_open] = (margin[is_open] + margins(self.finder, rows)) / 2
            nearness[is_open], kind[is_open] = margins(self.locator, rows), margins(self.classifier, rows).argmax(1)
            nearness += margin / 2
        places = {"contig": windows.contigs, "position": windows.positions}
        return pd.DataFrame(places | {"margin": margin, "nearness": nearness, "kind": kind})

    def importance(self, evidence: Evidence, count: int) -> pd.Series:
        """Each feature's mean absolute TreeSHAP value, over the `count` windows that the finder likes least."""
        names = self.finder.feature_name()
        rows = np.empty((0, len(names)), np.float32)
        for windows in evidence.windows():
            rows = np.vstack([rows, as_matrix(window_features(windows, evidence), names)])
            rows = rows[np.argsort(self.finder.predict(rows), kind="stable")[-count:]]
        return pd.Series(np.abs(np.asarray(self.finder.predict(rows, pred_contrib=True))[:, :-1]).mean(axis=0), names)

    def peaks(self, evidence: Evidence, threads: int) -> pd.DataFrame:
        """Possible breakpoints: `contig` (its row number), `position`, `kind`, `margin` and `probability`."""
        nothing = pd.DataFrame({"contig": 0, "position": 0, "margin": 0.0, "nearness": 0.0, "kind": 0}, index=[])
        batches = ordered_map(lambda windows: self._score(windows, evidence), evidence.windows(), threads)
        scored = pd.concat([nothing, *batches], ignore_index=True)
        peaks = local_peaks(scored)
        # The two ends of a long repeat may both be located at one of them, and are then one event.
        peaks = local_peaks(peaks.assign(position=_located(peaks, scored)).sort_values(["contig", "position"]))
        return peaks.drop(columns="nearness").assign(
            kind=np.array(KINDS)[peaks["kind"]],
            probability=1 / (1 + np.exp(-self.slope * peaks["margin"] - self.intercept)),
        )


@dataclass(frozen=True)
class ContigModel:
    """A scorer for each of LAYOUTS. One shared by both makes less of the mates, and so does worse on paired reads."""

    scorers: dict[str, Scorer]

    def peaks(self, evidence: Evidence, threads: int) -> pd.DataFrame:
        return self.scorers[read_layout(evidence)].peaks(evidence, threads)

    def save(self, folder: Path) -> None:
        calibration = {}
        for layout, scorer in self.scorers.items():
            save_file(scorer.perceptron, folder / PERCEPTRON.format(layout=layout))
            for role in ROLES:
                text = getattr(scorer, role).model_to_string()
                (folder / TREES.format(layout=layout, role=role)).write_bytes(gzip.compress(text.encode(), mtime=0))
            calibration[layout] = {"slope": scorer.slope, "intercept": scorer.intercept}
        (folder / CALIBRATION).write_text(json.dumps(calibration, indent=1))


def load_contig_model(choice: str | Path = DEFAULT) -> ContigModel:
    folder = open_model("contigs", choice).folder

    def trees(layout: str, role: str) -> lightgbm.Booster:
        path = folder / TREES.format(layout=layout, role=role)
        return lightgbm.Booster(model_str=gzip.decompress(path.read_bytes()).decode())

    calibrations = json.loads((folder / CALIBRATION).read_text())
    fields = {layout: {role: trees(layout, role) for role in ROLES} | calibrations[layout] for layout in LAYOUTS}
    return ContigModel(
        {layout: Scorer(load_file(folder / PERCEPTRON.format(layout=layout)), **fields[layout]) for layout in LAYOUTS}
    )
