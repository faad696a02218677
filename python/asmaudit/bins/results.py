"""bins.tsv and bin_contigs.tsv, and what later steps read from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.bins.members import Members
from asmaudit.inputs.fasta import require_file
from asmaudit.tables import read_table, write_table

RRNAS = {"rrna_5s": "5S_rRNA", "rrna_16s": "16S_rRNA", "rrna_23s": "23S_rRNA"}
# Barrnap's threshold, as a percentage of the gene's length.
WHOLE_RRNA = 80
ENOUGH_TRNAS = 18
TIERS = ("high", "near-complete", "medium", "low", "contaminated")
BIN_KEY = ["binner", "bin"]
COUNTED = ["length", "contigs", "n50", "longest_contig", "genes", "genetic_code", *RRNAS, "trnas"]
MEMBER_COLUMNS = ["contig", "bin", "binner", "length", "gc", "foreign", "reasons", "checksum"]
# A contig looks foreign above this chance.
LOOKS_FOREIGN = 0.5
# A short contig may be barren for holding a CRISPR array or tRNAs, so there it is a doubt and not a verdict.
SURELY_BARREN, BARREN_CHANCES = 10_000, (LOOKS_FOREIGN, 0.9)


class BinResults(NamedTuple):
    bins: pd.DataFrame
    members: pd.DataFrame

    def write(self, outdir: Path, prefix: str = "") -> None:
        write_table(self.members, outdir / (prefix + outputs.BIN_CONTIGS))
        write_table(self.bins, outdir / (prefix + outputs.BINS))


def read_bin_results(prefixes: Sequence[str]) -> BinResults:
    """Those written after each of the prefixes, together."""
    for name in (outputs.BINS, outputs.BIN_CONTIGS):
        for prefix in prefixes:
            require_file(Path(prefix + name))
    bins, members = (
        pd.concat([read_table(Path(prefix + name)) for prefix in prefixes], ignore_index=True)
        for name in (outputs.BINS, outputs.BIN_CONTIGS)
    )
    members = members.astype({"length": int, "gc": float, "foreign": float})
    return BinResults(count_suspects(bins.astype(dict.fromkeys(COUNTED, "Int64")), members), members)


def count_suspects(bins: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """`bins` with its `foreign_contigs` and `foreign_bases`, which are NA where no contig was judged."""
    judged = members[members["foreign"].notna()]
    is_suspect = judged["foreign"] > LOOKS_FOREIGN
    amounts = judged[BIN_KEY].assign(foreign_contigs=is_suspect, foreign_bases=is_suspect * judged["length"])
    sums = amounts.groupby(BIN_KEY).sum().astype("Int64")
    table = bins.drop(columns=list(sums), errors="ignore").join(sums, on=BIN_KEY)
    return table[[*table.columns.drop("status"), "status"]]


def has_rna_genes(bins: pd.DataFrame) -> pd.Series:
    """Those that MIMAG asks for."""
    return (bins[list(RRNAS)].astype(float) >= WHOLE_RRNA).all(axis=1) & (bins["trnas"].astype(float) >= ENOUGH_TRNAS)


def name_reasons(reasons: pd.DataFrame) -> pd.Series:
    """From a true or false column for each."""
    return pd.Series([", ".join(reasons.columns[row]) for row in reasons.to_numpy(bool)], reasons.index, str)


def member_table(members: Members, suspects: pd.DataFrame) -> pd.DataFrame:
    """`suspects` is as an estimator gives it. If it is empty, no contig is judged."""
    table = pd.DataFrame(members._asdict())
    if suspects.empty:
        return table.assign(foreign=np.nan, reasons="")
    own = suspects.astype(float).reindex(members.row, fill_value=0).reset_index(drop=True)
    if_barren = np.where(members.length < SURELY_BARREN, *BARREN_CHANCES)
    foreign = own.pop("foreign").clip(lower=if_barren * members.is_barren).round(3)
    own["few genes"] = members.is_barren
    # An rRNA operon is unlike the rest of its own genome in every way, depth included, so it is not judged.
    return table.assign(
        foreign=foreign.mask(members.is_operon), reasons=name_reasons(own).mask(members.is_operon, "rRNA genes")
    )
