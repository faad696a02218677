"""EvalDNA's 13 metrics, under its own names, for each sequence and for the whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit.files import atomic
from asmaudit.inputs.assembly import Assembly
from asmaudit.score.evaldna.gaps import find_gaps

RECORD_COLUMNS = ["contig", "type", "start", "end"]
# Each is the summed length of one type of record, as a percentage of the sequence. Clips are counted instead.
RECORD_METRICS = {
    "FCD": "FCD_err_in_contig",
    "FCD_gap": "FCD_err_over_gap",
    "Frag_cov": "low_fc_in_contig",
    "Frag_cov_gap": "low_fc_over_gap",
    "Link": "links",
    "Clip": "clip",
    "Repeat": "coll_repeat",
    "Read_cov": "low_read_cov",
}
METRICS = ("normN50", "gap_perc", "prop_pair_perc", *RECORD_METRICS.values(), "error_free_bases", "norm_contig_num")


class Findings(NamedTuple):
    """REAPR's records, in the coordinates of its GFF, and the number of error-free bases by sequence name."""

    records: pd.DataFrame
    error_free: pd.Series

    def write_gff(self, path: Path) -> None:
        with atomic(path) as partial, partial.open("w", encoding="utf-8") as handle:
            handle.write("##gff-version 3\n")
            for contig, kind, start, end in self.records[RECORD_COLUMNS].itertuples(index=False):
                handle.write(f"{contig}\tREAPR\t{kind}\t{start}\t{end}\t.\t.\t.\t.\n")


def tally(assembly: Assembly, reads: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """For each sequence, amounts that add up: its bases, its `reads` as surveyed, and what REAPR found in it."""
    gap_bases = [(np.diff(find_gaps(assembly, contig)) + 1).sum() for contig in range(len(assembly.names))]
    sequences = reads.assign(length=assembly.lengths, gap_bases=gap_bases)[assembly.lengths > 0]
    records = findings.records
    amounts = (records["end"] - records["start"]).where(records["type"] != "Clip", 1)
    by_type = amounts.groupby([records["contig"], records["type"]]).sum().unstack(fill_value=0)
    by_type = by_type.reindex(index=sequences.index, columns=list(RECORD_METRICS), fill_value=0)
    return sequences.join(by_type).assign(error_free=findings.error_free.reindex(sequences.index, fill_value=0))


def _metrics(amounts: pd.DataFrame, n50s: Sequence[int] | pd.Series, counts: int) -> pd.DataFrame:
    shares = amounts.assign(n50=n50s).astype(float).div(amounts["length"], axis=0) * 100
    metrics = shares.rename(columns={"n50": "normN50", "gap_bases": "gap_perc", **RECORD_METRICS}).assign(
        prop_pair_perc=100 * amounts["proper"] / amounts["mapped"],
        error_free_bases=shares["error_free"].round(2),
        norm_contig_num=1e6 * counts / amounts["length"],
        length=amounts["length"],
        depth=amounts["read_bases"] / (amounts["length"] - amounts["gap_bases"]).clip(lower=1),
    )
    return metrics[[*METRICS, "length", "depth"]]


def sequence_metrics(tallies: pd.DataFrame) -> pd.DataFrame:
    """METRICS, `length` and `depth`, as if each sequence were a FASTA file of its own."""
    return _metrics(tallies, tallies["length"], 1)


def assembly_metrics(tallies: pd.DataFrame) -> pd.DataFrame:
    """The same, in one row. EvalDNA's N50 is the length at which the running sum is above half, not at it."""
    descending = np.sort(tallies["length"])[::-1]
    n50 = descending[np.searchsorted(descending.cumsum(), descending.sum() / 2, side="right")]
    return _metrics(pd.DataFrame([tallies.sum(min_count=1)]), [n50], len(tallies))
