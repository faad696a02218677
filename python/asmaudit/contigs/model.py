"""The breakpoint model: boosted trees score candidate windows, and each local best gets a calibrated probability."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import expit

from asmaudit.contigs.features import window_features
from asmaudit.evidence.store import Evidence
from asmaudit.models import DEFAULT, open_model

TREES = "{layout}.trees.txt.gz"
CALIBRATION = "calibration.json"
PAIRED, SINGLE_END = LAYOUTS = ("paired", "single-end")
# Candidates this close are taken for one event: its stray mates reach about so far.
SAME_EVENT = 400
FEWEST_MATES_FOR_KIND = 3


def _kinds(windows: pd.DataFrame) -> np.ndarray:
    """Name the kind only where most stray mates, or a large indel, agree on it."""
    strays = windows["stray_forward.mean.at"] + windows["stray_reverse.mean.at"]
    needed = np.maximum(0.6 * strays, FEWEST_MATES_FOR_KIND)
    is_inversion = windows["mate_turned.mean.at"] >= needed
    is_relocation = windows["mate_far.mean.at"] + windows["large_indel.max.near"] >= needed
    return np.select([is_inversion, is_relocation], ["inversion", "relocation"], "misjoin")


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


def read_layout(evidence: Evidence) -> str:
    summary = evidence.summary
    return PAIRED if summary.libraries and summary.main_library.insert_median else SINGLE_END


@dataclass(frozen=True)
class Scorer:
    trees: lightgbm.Booster
    slope: float = 1
    intercept: float = 0

    def peaks(self, evidence: Evidence, threads: int) -> pd.DataFrame:
        """Possible breakpoints: `contig` (its row number), `position`, `kind`, `margin` and `probability`."""
        batches = [pd.DataFrame({"contig": 0, "position": 0, "kind": "", "margin": 0.0}, index=[])]
        for windows in evidence.windows():
            features = window_features(windows, evidence)[self.trees.feature_name()]
            margin = self.trees.predict(features.to_numpy(), raw_score=True, num_threads=threads)
            batches.append(windows[["contig", "position"]].assign(kind=_kinds(windows), margin=np.asarray(margin)))
        peaks = local_peaks(pd.concat(batches, ignore_index=True))
        return peaks.assign(probability=expit(self.slope * peaks["margin"] + self.intercept))


@dataclass(frozen=True)
class ContigModel:
    """A scorer for each of LAYOUTS. One shared by both makes less of the mates, and so does worse on paired reads."""

    scorers: dict[str, Scorer]

    def peaks(self, evidence: Evidence, threads: int) -> pd.DataFrame:
        return self.scorers[read_layout(evidence)].peaks(evidence, threads)

    def save(self, folder: Path) -> None:
        calibration = {}
        for layout, scorer in self.scorers.items():
            text = scorer.trees.model_to_string()
            (folder / TREES.format(layout=layout)).write_bytes(gzip.compress(text.encode(), mtime=0))
            calibration[layout] = {"slope": scorer.slope, "intercept": scorer.intercept}
        (folder / CALIBRATION).write_text(json.dumps(calibration, indent=1))


def load_contig_model(choice: str | Path = DEFAULT) -> ContigModel:
    folder = open_model("contigs", choice).folder
    scorers = {}
    for layout, calibration in json.loads((folder / CALIBRATION).read_text()).items():
        text = gzip.decompress((folder / TREES.format(layout=layout)).read_bytes()).decode()
        scorers[layout] = Scorer(lightgbm.Booster(model_str=text), **calibration)
    return ContigModel(scorers)
