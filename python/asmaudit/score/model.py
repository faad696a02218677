"""The score model: from what the reads show to the share of the true genome held right and in one piece.

Its form is fixed and its weights are fitted and never negative, so more errors can only lower the score.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.store import Evidence, Library
from asmaudit.models import DEFAULT, open_model
from asmaudit.score.contiguity import SURE_BREAKPOINT, is_replicon
from asmaudit.score.departures import Departures, dangling_bases, find_departures
from asmaudit.score.stretches import SCALES, intact_stretches, stretches_in

WEIGHTS, LONG_WEIGHTS = "weights.json", "long.weights.json"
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
    dangling_bases: float
    departures: Departures
    libraries: list[Library]

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.contigs["length"].to_numpy()

    @cached_property
    def is_replicon(self) -> np.ndarray:
        return self.contigs["is_replicon"].to_numpy()

    @cached_property
    def error_signs(self) -> np.ndarray:
        return np.array([*self.contigs[list(ERROR_SIGNS)].sum(), self.probabilities.sum()])


def observe(evidence: Evidence, breakpoints: pd.DataFrame) -> Observed:
    """`breakpoints` has the columns of breakpoints.bed."""
    contigs = evidence.contigs.assign(is_replicon=is_replicon(evidence))
    scored = contigs[evidence.depths >= SCORED_DEPTH]
    offsets = scored["length"].cumsum() - scored["length"]
    breakpoints = breakpoints[breakpoints["contig"].isin(scored["contig"])]
    starts = offsets.set_axis(scored["contig"]).reindex(breakpoints["contig"]).to_numpy()
    return Observed(
        contigs=scored.set_index("contig"),
        positions=starts + breakpoints["start"].to_numpy(np.int64),
        probabilities=breakpoints["score"].to_numpy(float) / 1000,
        missing_bases=evidence.summary.missing_bases or 0,
        dangling_bases=dangling_bases(scored, evidence.long_depths[scored.index].clip(lower=SCORED_DEPTH)),
        departures=find_departures(evidence, offsets),
        libraries=evidence.summary.libraries,
    )


class Estimate(NamedTuple):
    score: float
    accuracy: float
    misassemblies: float
    qv: float


class Weights(NamedTuple):
    """The last three are for long reads alone."""

    error_weights: list[float]  # base errors for each of `Observed.error_signs`
    breakpoint_weight: float  # on the hazard of each breakpoint that is not sure
    missing_weight: float  # true bases lacking, for each that the unplaced reads show
    bases_per_contig: float  # true bases lost where a contig ends or breaks
    dangling_weight: float = 0  # true bases lacking, for each that the placed reads hold and the assembly does not
    departure_weight: float = 0  # the share of true stretches lost at a place, for that of its reads that leave
    divergence_weight: float = 0  # on the rate of wrong bases, which puts stretches under 95% identity

    def estimate(self, observed: Observed) -> Estimate:
        lengths, chances = observed.lengths, observed.probabilities
        is_sure = chances >= SURE_BREAKPOINT
        hazards = np.where(is_sure, CERTAIN_HAZARD, -self.breakpoint_weight * np.log1p(-chances * ~is_sure))
        genome = lengths.sum() + self.missing_weight * observed.missing_bases
        genome += self.dangling_weight * observed.dangling_bases
        genome += self.bases_per_contig * ((~observed.is_replicon).sum() + len(chances))
        places = np.concatenate([observed.positions, observed.departures.positions])
        layers = observed.departures.layered_hazards(self.departure_weight)
        held = _held_stretches(observed, places, np.hstack([np.tile(hazards, (len(layers), 1)), layers]))
        intact = sum(intact_stretches(lengths, observed.positions, hazards, scale) for scale in SCALES)
        errors = observed.error_signs @ self.error_weights
        held *= np.exp(-((self.divergence_weight * errors / lengths.sum()) ** 2))
        right = 100 * max(1 - errors / lengths.sum(), 0)
        return Estimate(
            score=float(right * (1 - observed.contigs["gap_bases"].sum() / lengths.sum()) * held / genome),
            accuracy=right * intact / sum(stretches_in(lengths, scale) for scale in SCALES),
            misassemblies=float(chances.sum()),
            qv=phred(errors, lengths.sum()),
        )


def _held_stretches(observed: Observed, places: np.ndarray, hazards: np.ndarray) -> float:
    """Their mean over SCALES and the rows of `hazards`. An unbroken replicon also holds those that run past its end."""
    lengths = observed.lengths
    owners = np.searchsorted(lengths.cumsum(), places, side="right")
    unbroken = observed.is_replicon * np.exp([-np.bincount(owners, row, len(lengths)) for row in hazards]).mean(axis=0)
    counts = [
        intact_stretches(lengths, places, hazards, scale) + unbroken @ np.minimum(lengths, scale - 1)
        for scale in SCALES
    ]
    return float(np.mean(counts))


class ScoreModel(NamedTuple):
    short: Weights
    long: Weights | None = None

    def estimate(self, observed: Observed) -> Estimate:
        """With both kinds of read, the short ones say which bases are wrong."""
        are_long = [library.is_long for library in observed.libraries]
        if not any(are_long):
            return self.short.estimate(observed)
        if self.long is None:
            raise AuditError("this score model was fitted to no long reads: use the default one")
        for_errors = self.long if all(are_long) else self.short
        return self.long._replace(error_weights=for_errors.error_weights).estimate(observed)

    def save(self, folder: Path) -> None:
        for name, weights in zip((WEIGHTS, LONG_WEIGHTS), self, strict=True):
            if weights:
                (folder / name).write_text(json.dumps(weights._asdict(), indent=1))


def load_score_model(choice: str | Path = DEFAULT) -> ScoreModel:
    paths = [open_model("score", choice).folder / name for name in (WEIGHTS, LONG_WEIGHTS)]
    return ScoreModel(*(Weights(**json.loads(path.read_text())) for path in paths if path.exists()))
