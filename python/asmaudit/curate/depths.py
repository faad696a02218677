"""What depth says of a bin's contigs: those of one genome are about equally deep, in every sample."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

# These are set by reasoning and not fitted. Some contigs lie off their bin's depth: few of its own, which are repeats
# and plasmids, and not all foreign ones, since a binner goes by depth too. So depth moves the odds 12 times at most.
OWN_OFF, FOREIGN_OFF = 0.05, 0.6
OFF_SPREAD = 1.0
LEAST_SPREAD, FRAGMENT_BASES = 0.05, 400
LEAST_DEPTH = 1
FEWEST_CONTIGS = 5


def coverage_depths(fasta: Path, bams: Sequence[Path], work: Path, threads: int) -> pd.DataFrame:
    """Contigs by files. These are other samples' reads, so nothing but their depth is taken from them."""
    from asmaudit.evidence.sample import open_sample
    from asmaudit.score.evaldna.inserts import survey_reads

    with open_sample(fasta, bams, work, threads) as sample:
        lengths = np.maximum(sample.assembly.lengths, 1)
        columns = [survey_reads(reader, sample.assembly)[0]["read_bases"] / lengths for reader in sample.readers]
    return pd.DataFrame(dict(enumerate(columns)))


def weighted_median(values: np.ndarray, lengths: np.ndarray) -> float:
    known = ~np.isnan(values)
    if not lengths[known].sum():
        return np.nan
    return float(np.quantile(values[known], 0.5, weights=lengths[known], method="inverted_cdf"))


def depth_odds(depths: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For a bin's contigs by samples, the factor by which their depths raise each one's odds of being foreign."""
    log_ratio = np.zeros(len(lengths))
    is_judged = np.zeros(len(lengths), bool)
    for own in depths.T:
        if (~np.isnan(own)).sum() < FEWEST_CONTIGS or not (usual := weighted_median(own, lengths)) >= LEAST_DEPTH:
            continue
        offsets = np.log((own + 0.5) / (usual + 0.5))
        spreads = np.sqrt(LEAST_SPREAD**2 + FRAGMENT_BASES / (usual * np.maximum(lengths, 1)))
        # GC bias and replication make real depth vary by more than chance.
        spreads *= max(1, 1.5 * weighted_median(np.abs(offsets) / spreads, lengths))
        wide = np.hypot(OFF_SPREAD, spreads)
        log_ratio += np.nan_to_num(np.log(spreads / wide) + offsets**2 * (spreads**-2 - wide**-2) / 2)
        is_judged |= ~np.isnan(own)
    off = np.exp(log_ratio.clip(-30, 30))
    return np.where(is_judged, (1 - FOREIGN_OFF + FOREIGN_OFF * off) / (1 - OWN_OFF + OWN_OFF * off), 1)
