"""From scored windows to one possible breakpoint for each event."""

import numpy as np
import pandas as pd

# Candidates this close are taken for one event: its stray mates reach about so far.
SAME_EVENT = 400
NO_PEAKS = pd.DataFrame({"contig": 0, "position": 0, "kind": "", "margin": 0.0, "probability": 0.0}, index=[])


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
