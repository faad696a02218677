"""What `asmaudit repair` does to an assembly, by MetaQUAST's account before and after."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.curate.repair import repair_assembly
from asmaudit.inputs.fasta import read_fasta
from asmaudit.tables import read_table
from asmaudit.training.labels import is_misassembly, label_assembly


def _correct_pieces(alignments: pd.DataFrame) -> pd.DataFrame:
    """Contigs broken at their misassemblies: each piece's `reference` and `span`. One over an origin has two arcs."""
    joins = alignments["join"].fillna("").astype(str)
    opens_piece = (joins == "") | is_misassembly(joins)
    arcs = alignments.groupby([opens_piece.cumsum(), (opens_piece | joins.str.contains("circular genome")).cumsum()])
    spans = arcs["reference_end"].max() - arcs["reference_start"].min()
    table = pd.DataFrame({"reference": arcs["reference"].first(), "span": spans})
    return table.groupby(level=0).agg({"reference": "first", "span": "sum"})


def _nga50s(labels: Path, genomes: Mapping[str, Path]) -> pd.Series:
    """For each genome of which half is assembled."""
    pieces, values = _correct_pieces(read_table(labels / "alignments.tsv")), {}
    for genome, spans in pieces.groupby(pieces["reference"].str.rpartition(":")[0])["span"]:
        descending = np.sort(spans)[::-1]
        half = sum(len(bases) for _, bases in read_fasta(genomes[str(genome)])) / 2
        if descending.sum() >= half:
            values[genome] = descending[np.searchsorted(descending.cumsum(), half)]
    return pd.Series(values, dtype=float)


def measure_cleaning(
    fasta: Path, results: Path, labels: Path, genomes: Mapping[str, Path], threads: int
) -> dict[str, float]:
    """Counts that add up over assemblies. Misassemblies are those of contigs that were 1 kb or more before the cuts."""
    repaired = results / "repaired"
    pieces = repair_assembly(fasta, results, repaired)
    after = label_assembly(repaired / "repaired.fa", genomes, repaired, threads)
    lengths = pieces.groupby("contig")["end"].max()
    before = read_table(labels / "breakpoints.tsv")
    cuts = pieces.loc[pieces["start"] > 0, ["contig", "start"]].rename(columns={"start": "cut"})
    pairs = cuts.reset_index().merge(before, on="contig")
    distances = (pairs["cut"].clip(pairs["start"], pairs["end"]) - pairs["cut"]).abs().groupby(pairs["index"]).min()
    ratios = (_nga50s(repaired, genomes) / _nga50s(labels, genomes)).dropna()
    return {
        "misassemblies before": (before["contig"].map(lengths) >= 1000).sum(),
        "misassemblies after": (after["contig"].map(pieces.set_index("piece")["contig"]).map(lengths) >= 1000).sum(),
        "cuts": len(cuts),
        "cuts within 100 bp": (distances <= 100).sum(),
        "cuts within 400 bp": (distances <= 400).sum(),
        "bases lost": lengths.sum() - sum(len(bases) for _, bases in read_fasta(repaired / "repaired.fa")),
        "genomes with an NGA50": len(ratios),
        "summed % change of NGA50": 100 * (ratios - 1).sum(),
    }
