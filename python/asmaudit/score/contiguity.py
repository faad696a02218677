"""Lengths of an assembly's pieces, which of them are whole replicons, and the repeats that it holds too few times."""

import numpy as np
import pandas as pd

from asmaudit.evidence.consensus import REPEAT_DEPTH
from asmaudit.evidence.store import Evidence
from asmaudit.inputs.fasta import n50

# From here on a breakpoint counts as a contig's end does, or a false join would earn the rest of its chance.
SURE_BREAKPOINT = 0.5
# A collapsed repeat is seldom longer than this, and a plasmid often is.
LONGEST_REPEAT = 10_000
LITTLE_MISSING = 1000
FEWEST_CIRCLING, FEWEST_CROSSING = 3, 10
# Chimeric pairs give any end a few reads that seem to lead on.
STRAY_SHARE = 0.1
FINISHED_SHARE = 0.9
ONE_GENOME_SPREAD, ONE_GENOME_SHARE = 1.4, 0.8


def _aun(lengths: np.ndarray) -> int:
    """The mean length of the piece that a base lies in (Li, 2020)."""
    return round(float(np.average(lengths, weights=lengths)))


def contiguity(contigs: pd.DataFrame, breakpoints: pd.DataFrame) -> dict[str, int]:
    """N50 and auN, before and after breaking the contigs at every breakpoint that is likelier than not."""
    lengths = contigs.set_index("contig")["length"]
    breaks = breakpoints[breakpoints["score"] >= 1000 * SURE_BREAKPOINT]
    cuts = (lengths.cumsum() - lengths)[breaks["contig"]].to_numpy() + breaks["start"].to_numpy(np.int64)
    whole, pieces = lengths.to_numpy(), np.diff(np.union1d(lengths.cumsum(), cuts), prepend=0)
    return {"n50": n50(whole), "aun": _aun(whole), "broken_n50": n50(pieces), "broken_aun": _aun(pieces)}


def _is_circle(circling: pd.Series, linking: pd.Series) -> pd.Series:
    return circling >= (2 * linking).clip(lower=FEWEST_CIRCLING)


def is_replicon(evidence: Evidence) -> np.ndarray:
    """For each contig, whether it is a whole chromosome or plasmid: its ends lead to each other, or nowhere."""
    contigs, summary = evidence.contigs, evidence.summary
    lacks_little = (summary.missing_bases or 0) < LITTLE_MISSING
    is_sole = np.full(len(contigs), len(contigs) == 1 and lacks_little)
    if summary.has_long_reads:
        # Long reads cannot show a dead end: where contigs overlap, a read that passes between them fits one whole.
        circling, linking, leaving = (contigs[f"long_{way}_reads"] for way in ("circling", "linking", "leaving"))
        leads_on = linking + leaving >= (2 * STRAY_SHARE * evidence.long_depths).clip(lower=FEWEST_CIRCLING)
        return np.asarray((is_sole & ~leads_on) | _is_circle(circling, linking))
    if not (summary.libraries and summary.main_library.insert_median and contigs["improper_reads"].any()):
        # Single short reads do not show where an end leads, nor do pairs that were filtered to the proper ones.
        return is_sole
    # The pairs that would cross an end that leads on, with neither mate lying over it.
    crossing = evidence.depths * (summary.main_library.insert_median / summary.main_library.read_length - 1)
    is_circle = _is_circle(contigs["circling_reads"], contigs["linking_reads"])
    onward = contigs["linking_reads"] + contigs["leaving_reads"] * (not lacks_little or summary.missing_bases is None)
    is_dead_end = (crossing >= FEWEST_CROSSING) & (onward <= STRAY_SHARE * crossing)
    # In a draft, a contig may end merely because the reads do.
    is_finished = np.average(is_circle | is_dead_end, weights=contigs["length"]) >= FINISHED_SHARE
    return np.asarray(is_sole | is_circle | (is_dead_end & is_finished))


def collapsed_bases(contigs: pd.DataFrame) -> int:
    """The bases of the missing copies. A whole contig's depth counts only where one genome sets the usual depth."""
    lengths = contigs["length"].to_numpy()
    depths = contigs["depth_sum"].to_numpy() / (lengths - contigs["gap_bases"].to_numpy())
    copies = depths / np.quantile(depths, 0.5, weights=lengths, method="inverted_cdf")
    is_one_genome = np.average(np.abs(np.log(copies)) < np.log(ONE_GENOME_SPREAD), weights=lengths) >= ONE_GENOME_SHARE
    is_repeat = is_one_genome & (lengths < LONGEST_REPEAT) & (copies >= REPEAT_DEPTH)
    return int(np.where(is_repeat, lengths * (copies - 1), contigs["collapsed_bases"]).sum())
