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
from asmaudit.score.stretches import SCALES, intact_stretches, stretches_in

WEIGHTS = "weights.json"
SCORED_DEPTH = 5
SUREST_BREAKPOINT = 0.9995


@dataclass(frozen=True)
class Observed:
    """What the reads show of the contigs that are deep enough to score. Positions are along them, end to end."""

    lengths: np.ndarray
    positions: np.ndarray
    hazards: np.ndarray
    wrong_share: float
    gap_share: float
    missing_bases: int


def observe(evidence: Evidence, breakpoints: pd.DataFrame) -> Observed:
    """`breakpoints` has the columns of breakpoints.bed."""
    scored = evidence.contigs[evidence.depths >= SCORED_DEPTH].set_index("contig")
    breakpoints = breakpoints[breakpoints["contig"].isin(scored.index)]
    offsets = (scored["length"].cumsum() - scored["length"]).reindex(breakpoints["contig"]).to_numpy()
    return Observed(
        lengths=scored["length"].to_numpy(),
        positions=offsets + breakpoints["start"].to_numpy(np.int64),
        hazards=-np.log1p(-np.minimum(breakpoints["score"].to_numpy(float) / 1000, SUREST_BREAKPOINT)),
        wrong_share=scored["wrong_bases"].sum() / max(scored["assessed_bases"].sum(), 1),
        gap_share=scored["gap_bases"].sum() / max(scored["length"].sum(), 1),
        missing_bases=evidence.summary.missing_bases or 0,
    )


class Estimate(NamedTuple):
    score: float
    accuracy: float
    misassemblies: float


class ScoreModel(NamedTuple):
    breakpoint_weight: float  # on each breakpoint's hazard
    missing_weight: float  # true bases lacking, for each that the unplaced reads show
    bases_per_contig: float  # true bases lost where a contig ends: collapsed repeats and strains, mostly

    def estimate(self, observed: Observed) -> Estimate:
        lengths, hazards = observed.lengths, self.breakpoint_weight * observed.hazards
        genome = (
            lengths.sum() + self.missing_weight * observed.missing_bases + self.bases_per_contig * (len(lengths) - 1)
        )
        intact = {scale: intact_stretches(lengths, observed.positions, hazards, scale) for scale in SCALES}
        held = np.mean([count / (genome - scale + 1) for scale, count in intact.items() if scale <= genome])
        right = 100 * (1 - observed.wrong_share)
        return Estimate(
            score=float(right * (1 - observed.gap_share) * held),
            accuracy=right * sum(intact.values()) / sum(stretches_in(lengths, scale) for scale in SCALES),
            misassemblies=float((1 - np.exp(-observed.hazards)).sum()),
        )

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_text(json.dumps(self._asdict(), indent=1))


def load_score_model(choice: str | Path = DEFAULT) -> ScoreModel:
    return ScoreModel(**json.loads((open_model("score", choice).folder / WEIGHTS).read_text()))
