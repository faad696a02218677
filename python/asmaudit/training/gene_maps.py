"""Gene maps: where each genome's marker genes lie. They are all that fitting the bin model needs."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.bins.search import database_families
from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.training.corpus import Corpus
from asmaudit.training.proteomes import Proteomes

FORMAT_VERSION = 1
SPECIES_PER_GENUS = 2


@dataclass(frozen=True)
class GeneMaps:
    """Genome `g` owns the genes `first_gene[g]` to `first_gene[g + 1]`. `family` is -1 for genes with no hit."""

    genomes: np.ndarray
    families: np.ndarray
    first_gene: np.ndarray
    start: np.ndarray
    end: np.ndarray
    family: np.ndarray

    def genes(self, genome: int) -> slice:
        return slice(self.first_gene[genome], self.first_gene[genome + 1])

    def length(self, genome: int) -> int:
        return int(self.end[self.genes(genome)].max())

    def write(self, path: Path) -> None:
        with atomic(path) as partial:
            np.savez_compressed(partial, format_version=FORMAT_VERSION, **vars(self))


def read_gene_maps(path: Path) -> GeneMaps:
    with np.load(path) as stored:
        if stored["format_version"] != FORMAT_VERSION:
            raise AuditError(f"{path}: gene map format {stored['format_version']} is not {FORMAT_VERSION}")
        return GeneMaps(**{field.name: stored[field.name] for field in fields(GeneMaps)})


def choose_genomes(corpus: Corpus) -> pd.DataFrame:
    """A few species of each genus outside the test split, complete genomes first."""
    table = corpus.table.query("split != 'test'").sample(frac=1, random_state=0)
    table = table.sort_values(["status", "kind"], kind="stable").drop_duplicates("species_cluster")
    return table.groupby(["family", "genus"]).head(SPECIES_PER_GENUS)


def map_genes(proteomes: Proteomes, genomes: list[str], database: Path) -> GeneMaps:
    families = database_families(database)
    hits = proteomes.search(genomes, database)[["genome", "start", "end", "family"]]
    genes = pd.concat([proteomes.genes(genome)[["start", "end"]].assign(genome=genome) for genome in genomes])
    genes = genes.merge(hits, how="left", on=["genome", "start", "end"])
    return GeneMaps(
        genomes=np.array(genomes),
        families=np.array(list(families)),
        first_gene=np.cumsum([0, *genes.groupby("genome", sort=False).size()]),
        start=genes["start"].to_numpy(np.int32),
        end=genes["end"].to_numpy(np.int32),
        family=families.get_indexer(pd.Index(genes["family"])).astype(np.int16),
    )
