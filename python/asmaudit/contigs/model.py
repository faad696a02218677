"""The breakpoint model: a network and trees score candidate windows, and each local best gets a probability."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from asmaudit.contigs.features import as_matrix, window_features
from asmaudit.contigs.long_model import false_circles, long_peaks
from asmaudit.contigs.peaks import SAME_EVENT, local_peaks
from asmaudit.contigs.perceptron import Weights, logits, standardised
from asmaudit.errors import AuditError
from asmaudit.evidence.store import Evidence, Windows, longest_units
from asmaudit.models import DEFAULT, open_model
from asmaudit.parallel import ordered_map

TREES = "{layout}.{role}.txt.gz"
PERCEPTRON = "{layout}.perceptron.safetensors"
LONG_TREES = "long.finder.txt.gz"
CALIBRATION = "calibration.json"
PAIRED, SINGLE_END = LAYOUTS = ("paired", "single-end")
ROLES = ("finder", "locator", "classifier")
KINDS = ("misjoin", "relocation", "inversion")
# Most windows get a margin under this from the network, and are not shown to the trees.
PLAINLY_SOUND = -6.0
# So many long reads that pass a place settle what short reads could not.
VOUCHING_READS = 4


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
        places = {
            "contig": windows.contigs,
            "position": windows.positions,
            "long_spanning": windows.measures["long_spanning"],
        }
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
        nothing = pd.DataFrame(
            {"contig": 0, "position": 0, "margin": 0.0, "nearness": 0.0, "kind": 0, "long_spanning": 0.0}, index=[]
        )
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
    long_trees: lightgbm.Booster | None = None

    def peaks(self, evidence: Evidence, threads: int) -> pd.DataFrame:
        """With both kinds of read, short reads' peaks stand only where too few long reads pass."""
        peaks = self.scorers[read_layout(evidence)].peaks(evidence, threads)
        if not evidence.summary.has_long_reads:
            return peaks
        if self.long_trees is None:
            raise AuditError("this contig model was trained on no long reads: use the default one")
        short, long = peaks[peaks["long_spanning"] < VOUCHING_READS], long_peaks(self.long_trees, evidence)
        # Long reads see an event whole, so where they call one, its place and kind are theirs.
        long = long.assign(margin=long["probability"] + long["probability"].round())
        both = pd.concat([short.assign(margin=short["probability"]), long])
        both = local_peaks(both.sort_values(["contig", "position"], kind="stable"))
        return pd.concat([false_circles(evidence), both]).sort_values(["contig", "position"], ignore_index=True)

    def save(self, folder: Path) -> None:
        if self.long_trees:
            _save_trees(self.long_trees, folder / LONG_TREES)
        calibration = {}
        for layout, scorer in self.scorers.items():
            save_file(scorer.perceptron, folder / PERCEPTRON.format(layout=layout))
            for role in ROLES:
                _save_trees(getattr(scorer, role), folder / TREES.format(layout=layout, role=role))
            calibration[layout] = {"slope": scorer.slope, "intercept": scorer.intercept}
        (folder / CALIBRATION).write_text(json.dumps(calibration, indent=1))


def _save_trees(trees: lightgbm.Booster, path: Path) -> None:
    path.write_bytes(gzip.compress(trees.model_to_string().encode(), mtime=0))


def _load_trees(path: Path) -> lightgbm.Booster:
    return lightgbm.Booster(model_str=gzip.decompress(path.read_bytes()).decode())


def load_contig_model(choice: str | Path = DEFAULT) -> ContigModel:
    folder = open_model("contigs", choice).folder
    scorers = {}
    for layout, calibration in json.loads((folder / CALIBRATION).read_text()).items():
        fields = {role: _load_trees(folder / TREES.format(layout=layout, role=role)) for role in ROLES} | calibration
        scorers[layout] = Scorer(load_file(folder / PERCEPTRON.format(layout=layout)), **fields)
    return ContigModel(scorers, _load_trees(folder / LONG_TREES) if (folder / LONG_TREES).exists() else None)
