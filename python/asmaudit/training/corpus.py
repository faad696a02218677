"""The genome collection that models are trained and tested on."""

import logging
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.inputs.bases import Codes, encode
from asmaudit.inputs.fasta import read_fasta, read_records, require_file

log = logging.getLogger(__name__)

SPLITS = ("train", "validation", "test")
RANKS = ["domain", "phylum", "class", "order", "family", "genus", "species_cluster"]
COLUMNS = ["id", "kind", "split", "status", "organism", "total_length", *RANKS]
SOURCE_COLUMNS = ["accession", "source_repo", "commit", "path"]
KEPT_OUT = Path(__file__).with_name("kept_out.tsv")


@dataclass(frozen=True)
class Corpus:
    """Isolate genomes with a split, less the kept-out species, and the manifest's `mags`. Both are indexed by id."""

    table: pd.DataFrame
    mags: pd.DataFrame
    folder: Path
    files: pd.Series

    def path(self, genome: str) -> Path:
        return self.folder / str(self.files[genome])

    def kind(self, genome: str) -> str:
        return str((self.table if genome in self.table.index else self.mags).at[genome, "kind"])

    def sequences(self, genome: str) -> list[Codes]:
        return [encode(sequence) for _, sequence in read_fasta(self.path(genome))]


def _split_families(manifest: Path, families: pd.Series) -> pd.Series:
    """Of every seven families, in an order that their names decide, one is for validation and one for testing."""
    order = sorted(set(families), key=lambda family: (zlib.crc32(family.encode()), family))
    if len(order) < len(SPLITS):
        raise AuditError(f"{manifest}: has {len(order)} families, and each of the {len(SPLITS)} splits needs its own")
    turns = [*SPLITS, *["train"] * 4]
    return families.map({family: turns[number % len(turns)] for number, family in enumerate(order)})


def _completed(manifest: Path, table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Only `id` and `family` are needed: a genome is otherwise taken to be complete, and a species of its own."""
    if missing := [column for column in ("id", "family") if column not in table]:
        raise AuditError(f"{manifest}: lacks the columns {', '.join(missing)}")
    if len(repeated := table["id"][table["id"].duplicated()]):
        raise AuditError(f"{manifest}: has the id {repeated.iloc[0]!r} twice")
    defaults: dict[str, Callable[[], Any]] = {
        "kind": lambda: "genome",
        "status": lambda: "complete",
        "species_cluster": lambda: table["id"],
        "split": lambda: _split_families(manifest, table["family"]),
        "file": lambda: table["id"] + np.where(table["kind"] == "genome", ".fna.gz", ".faa.gz"),
        "total_length": lambda: [sum(len(bases) for _, bases in read_records(folder / file)) for file in table["file"]],
    }
    for column, default in defaults.items():
        if column not in table:
            table[column] = default()
    table["total_length"] = pd.to_numeric(table["total_length"], errors="coerce")
    return table.reindex(columns=[*COLUMNS, *SOURCE_COLUMNS, "published_completeness", "file"], fill_value="")


def read_corpus(manifest: Path, folder: Path) -> Corpus:
    """Read a genome manifest (docs/training.md) whose files are in `folder`."""
    require_file(manifest)
    table = _completed(manifest, pd.read_csv(manifest, sep="\t", dtype=str, keep_default_na=False), folder)
    files, mags = table.set_index("id")["file"], table[table["status"] == "MAG"].set_index("id").sort_index()
    table = table[table["split"].isin(SPLITS) & table["status"].isin(["complete", "draft isolate"])]

    splits = table.groupby("family")["split"].nunique()
    if leaking := list(splits.index[splits > 1]):
        raise AuditError(f"{manifest}: a family must lie in one split, but {leaking[0]!r} is in several")

    table = without_kept_out(table, "all").set_index("id").sort_index()
    return Corpus(table.drop(columns=["file", "published_completeness"]), mags.drop(columns="file"), folder, files)


def without_kept_out(table: pd.DataFrame, models: str) -> pd.DataFrame:
    """`models` is `all`, or the one question whose models must not see a species."""
    kept_out = pd.read_csv(KEPT_OUT, sep="\t").query("models == @models")
    named = table["organism"].str.contains("|".join(kept_out["organism"]))
    clusters = {*kept_out["species_cluster"], *table.loc[named, "species_cluster"]}
    if (is_kept_out := table["species_cluster"].isin(clusters)).any():
        log.info("Leaving out %d genomes of the species in %s", is_kept_out.sum(), KEPT_OUT.name)
    return table[~is_kept_out]


def lineage_weights(families: np.ndarray) -> np.ndarray:
    """Chances of drawing each genome, so that much-sequenced families do not take over."""
    _, groups, sizes = np.unique(families, return_inverse=True, return_counts=True)
    weights = sizes[groups] ** -0.5
    return np.asarray(weights / weights.sum())
