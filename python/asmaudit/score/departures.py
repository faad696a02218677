"""Places where a share of the long reads leave a contig that the rest follow.

The contig may be right there for one strain, or one copy of a repeat, but it does not hold the others' stretches.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.evidence.store import LONG, Evidence

LAYERS = 10
# So many reads may leave a place through their own flaws.
STRAY_READS = 2


class Departures(NamedTuple):
    """At each position, the share of the reads that are clipped."""

    positions: np.ndarray
    shares: np.ndarray

    def layered_hazards(self, weight: float) -> np.ndarray:
        """A row for each equal part of the true genome, and its hazard at each place.

        The same strain leaves at place after place, so a stretch loses the largest share along it, not each in turn.
        """
        lost = LAYERS * weight * self.shares
        layers = np.arange(LAYERS if lost.any() else 1)[:, None]
        return np.asarray(-np.log1p(-(lost - layers).clip(0, 1 - 1e-9)))


def find_departures(evidence: Evidence, offsets: pd.Series) -> Departures:
    """`offsets` says where each contig that counts starts, by its row number, when they are laid end to end."""
    places, shares = [np.empty(0, np.int64)], [np.empty(0)]
    for contigs, positions, measures in evidence.windows(LONG):
        clipped = np.maximum(measures["left_clips.around"], measures["right_clips.around"])
        reads = clipped + measures["long_jumps"] + measures["spanning.100"] + 1
        counts = (clipped > STRAY_READS) & np.isin(contigs, offsets.index)
        places.append(offsets[contigs[counts]].to_numpy() + positions[counts])
        shares.append(((clipped - STRAY_READS) / reads)[counts])
    return Departures(np.concatenate(places), np.concatenate(shares))
