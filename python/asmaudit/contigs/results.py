"""contigs.tsv and breakpoints.bed, as either contig model writes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.tables import OK, write_bed, write_table

SHORTEST_CONTIG = 1000
LOWEST_DEPTH = 1


@dataclass(frozen=True)
class ContigResults:
    contigs: pd.DataFrame
    breakpoints: pd.DataFrame

    def write(self, outdir: Path, prefix: str = "") -> None:
        write_bed(self.breakpoints, outdir / (prefix + outputs.BREAKPOINTS))
        write_table(self.contigs, outdir / (prefix + outputs.CONTIGS))


def statuses(contigs: pd.DataFrame) -> np.ndarray:
    """For rows with `length` and `depth`."""
    return np.select(
        [contigs["length"] < SHORTEST_CONTIG, contigs["depth"] < LOWEST_DEPTH],
        [f"shorter than {SHORTEST_CONTIG} bp", f"depth under {LOWEST_DEPTH}"],
        OK,
    )


def contig_table(
    contigs: pd.DataFrame, probabilities: np.ndarray, flag_from: float, status: np.ndarray
) -> pd.DataFrame:
    """Complete rows of `contig`, `length`, `depth` and, if the model knows it, `variants_per_kb`."""
    probability = pd.Series(probabilities).round(4).where(status == OK)
    flagged = (probability >= flag_from).astype("boolean").where(status == OK)
    table = contigs.round({"depth": 2}).assign(probability=probability, flagged=flagged, status=status)
    return table.reindex(columns=["contig", "length", "depth", "probability", "flagged", "variants_per_kb", "status"])
