"""From evidence to contigs.tsv and breakpoints.bed."""

import numpy as np
import pandas as pd

from asmaudit.contigs.model import ContigModel
from asmaudit.contigs.results import ContigResults, contig_table, statuses
from asmaudit.evidence.store import Evidence
from asmaudit.tables import OK

FLAG_PROBABILITY = 0.5
LISTED_PROBABILITY = 0.1
FEWEST_ASSESSED = 500


def predict_contigs(evidence: Evidence, model: ContigModel, threads: int = 1) -> ContigResults:
    """A contig's probability is the chance that at least one of its possible breakpoints is real."""
    rows = evidence.contigs[["contig", "length"]].assign(depth=evidence.depths)
    assessed = evidence.contigs["assessed_bases"]
    rows["variants_per_kb"] = (
        (1000 * evidence.contigs["variant_bases"] / assessed).where(assessed >= FEWEST_ASSESSED).round(2)
    )
    fault = evidence.summary.unsupported
    status = np.full(len(rows), fault) if fault else statuses(rows)
    peaks = model.peaks(evidence, threads)
    peaks = peaks[status[peaks["contig"]] == OK]
    log_all_false = np.bincount(peaks["contig"], np.log1p(-peaks["probability"].clip(upper=1 - 1e-9)), len(status))
    contigs = contig_table(rows, 1 - np.exp(log_all_false), FLAG_PROBABILITY, status)

    is_best = ~peaks.sort_values("probability", ascending=False, kind="stable").duplicated("contig").sort_index()
    explains_flag = is_best & contigs["flagged"].fillna(False).to_numpy(bool)[peaks["contig"]]
    listed = peaks[(peaks["probability"] >= LISTED_PROBABILITY) | explains_flag]
    breakpoints = pd.DataFrame(
        {
            "contig": evidence.contigs["contig"].to_numpy()[listed["contig"]],
            "start": listed["position"],
            "end": listed["position"] + 1,
            "kind": listed["kind"],
            "score": (1000 * listed["probability"]).round().astype(int),
        }
    )
    return ContigResults(contigs, breakpoints.reset_index(drop=True))
