"""The score model: from what the reads show to the share of the true genome held right and in one piece.

Its form is fixed and its weights are fitted and never negative, so more errors can only lower the score.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.evidence.store import Evidence
from asmaudit.models import DEFAULT, open_model
from asmaudit.score.contiguity import SURE_BREAKPOINT, is_replicon
from asmaudit.score.stretches import SCALES, intact_stretches, stretches_in

WEIGHTS = "weights.json"
SCORED_DEPTH = 5
CERTAIN_HAZARD = 50.0
ERROR_SIGNS = ("refuted_bases", "wrong_bases", "disputed_bases", "single_bases")


def phred(errors: float, bases: float) -> float:
    """One error is added, so that an assembly with none gets the best figure that its length can show."""
    return float(-10 * np.log10((errors + 1) / (bases + 1)))


@dataclass(frozen=True)
class Observed:
    """What the reads show of the `contigs` that are deep enough to score. Positions are along them, end to end."""

    contigs: pd.DataFrame
    positions: np.ndarray
    probabilities: np.ndarray
    missing_bases: int

    @property
    def lengths(self) -> np.ndarray:
        return self.contigs["length"].to_numpy()

    @property
    def error_signs(self) -> np.ndarray:
        return np.array([*self.contigs[list(ERROR_SIGNS)].sum(), self.probabilities.sum()])


def observe(evidence: Evidence, breakpoints: pd.DataFrame) -> Observed:
    """`breakpoints` has the columns of breakpoints.bed."""
    scored = evidence.contigs.assign(is_replicon=is_replicon(evidence))[evidence.depths >= SCORED_DEPTH].set_index(
        "contig"
    )
    breakpoints = breakpoints[breakpoints["contig"].isin(scored.index)]
    offsets = (scored["length"].cumsum() - scored["length"]).reindex(breakpoints["contig"]).to_numpy()
    return Observed(
        contigs=scored,
        positions=offsets + breakpoints["start"].to_numpy(np.int64),
        probabilities=breakpoints["score"].to_numpy(float) / 1000,
        missing_bases=evidence.summary.missing_bases or 0,
    )


class Estimate(NamedTuple):
    score: float
    accuracy: float
    misassemblies: float
    qv: float


class ScoreModel(NamedTuple):
    error_weights: list[float]  # base errors for each of `Observed.error_signs`
    breakpoint_weight: float  # on the hazard of each breakpoint that is not sure
    missing_weight: float  # true bases lacking, for each that the unplaced reads show
    bases_per_contig: float  # true bases lost where a contig ends or breaks

    def estimate(self, observed: Observed) -> Estimate:
        lengths, chances = observed.lengths, observed.probabilities
        is_sure = chances >= SURE_BREAKPOINT
        hazards = np.where(is_sure, CERTAIN_HAZARD, -self.breakpoint_weight * np.log1p(-chances * ~is_sure))
        genome = lengths.sum() + self.missing_weight * observed.missing_bases
        is_whole = observed.contigs["is_replicon"].to_numpy()
        genome += self.bases_per_contig * ((~is_whole).sum() + len(chances))
        intact = {scale: intact_stretches(lengths, observed.positions, hazards, scale) for scale in SCALES}
        # A replicon with no break also holds the stretches that run past its end.
        owners = np.searchsorted(lengths.cumsum(), observed.positions, side="right")
        unbroken = is_whole * np.exp(-np.bincount(owners, hazards, len(lengths)))
        held = np.mean([count + unbroken @ np.minimum(lengths, scale - 1) for scale, count in intact.items()]) / genome
        errors = observed.error_signs @ self.error_weights
        right = 100 * max(1 - errors / lengths.sum(), 0)
        return Estimate(
            score=float(right * (1 - observed.contigs["gap_bases"].sum() / lengths.sum()) * held),
            accuracy=right * sum(intact.values()) / sum(stretches_in(lengths, scale) for scale in SCALES),
            misassemblies=float(chances.sum()),
            qv=phred(errors, lengths.sum()),
        )

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_text(json.dumps(self._asdict(), indent=1))


def load_score_model(choice: str | Path = DEFAULT) -> ScoreModel:
    return ScoreModel(**json.loads((open_model("score", choice).folder / WEIGHTS).read_text()))
