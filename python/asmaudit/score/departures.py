"""What long reads hold that their contigs do not: places where a share of them leave, and bases that align nowhere.

A contig may be right for one strain, or one copy of a repeat, but it does not hold the others' stretches.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.evidence.store import LONG, Evidence

LAYERS = 10
# So many reads may leave a place through their own flaws: a few, and a share of them.
STRAY_READS, STRAY_SHARE = 2, 0.05
# So much of a run's placed reads may be adapters, poor ends and chimeras' other halves.
FLAWED_SHARE = 0.02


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
        leaving = clipped - STRAY_READS - STRAY_SHARE * reads
        counts = (leaving > 0) & np.isin(contigs, offsets.index)
        places.append(offsets[contigs[counts]].to_numpy() + positions[counts])
        shares.append((leaving / reads)[counts])
    return Departures(np.concatenate(places), np.concatenate(shares))


def dangling_bases(contigs: pd.DataFrame, depths: pd.Series) -> float:
    """The sequence that these contigs' long reads hold and the assembly lacks, beyond what their flaws explain."""
    return float(max((contigs["dangling_bases"] / depths).sum() - FLAWED_SHARE * contigs["length"].sum(), 0))
