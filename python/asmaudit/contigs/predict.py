"""From evidence to contigs.tsv and breakpoints.bed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.contigs.model import ContigModel
from asmaudit.evidence.store import Evidence
from asmaudit.tables import OK, write_bed, write_table

SHORTEST_CONTIG = 1000
LOWEST_DEPTH = 1
FLAG_PROBABILITY = 0.5
LISTED_PROBABILITY = 0.1


@dataclass(frozen=True)
class ContigResults:
    contigs: pd.DataFrame
    breakpoints: pd.DataFrame

    def write(self, outdir: Path, prefix: str = "") -> None:
        write_bed(self.breakpoints, outdir / (prefix + outputs.BREAKPOINTS))
        write_table(self.contigs, outdir / (prefix + outputs.CONTIGS))


def _statuses(evidence: Evidence) -> np.ndarray:
    if fault := evidence.summary.unsupported:
        return np.full(len(evidence.contigs), fault)
    return np.select(
        [evidence.contigs["length"] < SHORTEST_CONTIG, evidence.depths < LOWEST_DEPTH],
        [f"shorter than {SHORTEST_CONTIG} bp", f"depth under {LOWEST_DEPTH}"],
        OK,
    )


def predict_contigs(evidence: Evidence, model: ContigModel, threads: int = 1) -> ContigResults:
    """A contig's probability is the chance that at least one of its possible breakpoints is real."""
    status = _statuses(evidence)
    peaks = model.peaks(evidence, threads)
    peaks = peaks[status[peaks["contig"]] == OK]
    log_all_false = np.bincount(peaks["contig"], np.log1p(-peaks["probability"].clip(upper=1 - 1e-9)), len(status))
    probability = pd.Series(1 - np.exp(log_all_false)).round(4).where(status == OK)
    flagged = (probability >= FLAG_PROBABILITY).astype("boolean").where(status == OK)

    is_best = ~peaks.sort_values("probability", ascending=False, kind="stable").duplicated("contig").sort_index()
    explains_flag = is_best & flagged.fillna(False).to_numpy(bool)[peaks["contig"]]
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
    contigs = evidence.contigs[["contig", "length"]].assign(
        depth=evidence.depths.round(2), probability=probability, flagged=flagged, status=status
    )
    return ContigResults(contigs, breakpoints.reset_index(drop=True))
