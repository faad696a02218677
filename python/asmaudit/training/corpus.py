"""The genome collection that models are trained and tested on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.inputs.bases import Codes, encode
from asmaudit.inputs.fasta import read_fasta, require_file

SPLITS = ("train", "validation", "test")
RANKS = ["domain", "phylum", "class", "order", "family", "genus", "species_cluster"]
COLUMNS = ["id", "kind", "split", "status", "organism", "total_length", *RANKS]
SOURCE_COLUMNS = ["accession", "source_repo", "commit", "path"]
KEPT_OUT = Path(__file__).with_name("kept_out.tsv")


@dataclass(frozen=True)
class Corpus:
    """Isolate genomes with a split, less the kept-out species. `table` is indexed by genome id."""

    table: pd.DataFrame
    folder: Path

    def path(self, genome: str) -> Path:
        return self.folder / f"{genome}.{'fna' if self.table.at[genome, 'kind'] == 'genome' else 'faa'}.gz"

    def sequences(self, genome: str) -> list[Codes]:
        return [encode(sequence) for _, sequence in read_fasta(self.path(genome))]


def read_corpus(manifest: Path, folder: Path) -> Corpus:
    """Read a genome manifest (docs/training.md) whose files are in `folder`."""
    require_file(manifest)
    table = pd.read_csv(manifest, sep="\t", dtype=str, keep_default_na=False)
    if missing := [column for column in COLUMNS if column not in table]:
        raise AuditError(f"{manifest}: lacks the columns {', '.join(missing)}")
    table = table.reindex(columns=COLUMNS + SOURCE_COLUMNS, fill_value="")
    table["total_length"] = pd.to_numeric(table["total_length"], errors="coerce")
    table = table[table["split"].isin(SPLITS) & table["status"].isin(["complete", "draft isolate"])]

    splits = table.groupby("family")["split"].nunique()
    if leaking := list(splits.index[splits > 1]):
        raise AuditError(f"{manifest}: a family must lie in one split, but {leaking[0]!r} is in several")

    kept_out = pd.read_csv(KEPT_OUT, sep="\t")
    named = table["organism"].str.contains("|".join(kept_out["organism"]))
    clusters = {*kept_out["species_cluster"], *table.loc[named, "species_cluster"]}
    table = table[~table["species_cluster"].isin(clusters)]
    return Corpus(table.set_index("id").sort_index(), folder)


def lineage_weights(families: np.ndarray) -> np.ndarray:
    """Chances of drawing each genome, so that much-sequenced families do not take over."""
    _, groups, sizes = np.unique(families, return_inverse=True, return_counts=True)
    weights = sizes[groups] ** -0.5
    return np.asarray(weights / weights.sum())
