"""The first step for bins: each one's proteins and sequence statistics, or the reason that it has none."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from asmaudit.bins.genes import call_genes
from asmaudit.inputs.bins import Bin
from asmaudit.inputs.fasta import FastaError, n50, read_fasta, write_fasta
from asmaudit.parallel import ordered_map
from asmaudit.progress import progress
from asmaudit.tables import OK

# Twice the largest bacterial genome. Gene calling on a eukaryote or a whole metagenome would take long, for nothing.
LARGEST_BIN = 32_000_000
_COUNTS = ("length", "contigs", "n50", "genes", "coding_bases", "genetic_code")
_COLUMNS = ["bin", "binner", "file", *_COUNTS, "gc", "coding_density", "status"]


def _examine(found: Bin) -> tuple[dict[str, Any], list[str]]:
    row: dict[str, Any] = {"bin": found.name, "binner": found.binner or None, "file": found.path.name}
    try:
        contigs = [sequence for _, sequence in read_fasta(found.path)]
    except FastaError as error:
        return row | {"status": f"the file {error.reason}"}, []
    lengths = [len(contig) for contig in contigs]
    row |= {"length": sum(lengths), "contigs": len(contigs), "n50": n50(lengths)}
    if sum(lengths) > LARGEST_BIN:
        return row | {"status": f"over {LARGEST_BIN // 10**6} Mb: not one bacterial or archaeal genome"}, []
    strong, weak = (sum(contig.count(base) for contig in contigs for base in pair) for pair in ("GC", "AT"))
    calls = call_genes(contigs)
    row |= {
        "gc": round(100 * strong / max(strong + weak, 1), 2),
        "genes": len(calls.genes),
        "coding_bases": sum(gene.end - gene.start for gene in calls.genes),
        "coding_density": round(100 * calls.coding_density, 2),
        "genetic_code": calls.genetic_code,
        "status": OK,
    }
    return row, [gene.protein for gene in calls.genes]


def write_proteins(bins: Sequence[Bin], proteins: Path, threads: int = 1) -> pd.DataFrame:
    """Write all bins' proteins, named `bin number_gene number`, and return a row for each bin."""
    rows = []

    def records() -> Iterator[tuple[str, str]]:
        with closing(ordered_map(_examine, bins, threads)) as results:
            for owner, (row, sequences) in enumerate(progress(results, "Calling genes", len(bins))):
                rows.append(row)
                yield from ((f"{owner}_{gene}", protein) for gene, protein in enumerate(sequences))

    write_fasta(records(), proteins)
    return pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COUNTS, "Int64"))
