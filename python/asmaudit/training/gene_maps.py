"""Gene maps: where each genome's marker genes lie. They are all that fitting the bin model needs."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from asmaudit.bins.contents import count_families
from asmaudit.bins.search import Search
from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.training.corpus import Corpus, without_kept_out
from asmaudit.training.proteomes import Proteomes

FORMAT_VERSION = 1
GENE_MAPS = "gene_maps.npz"
SPECIES_PER_GENUS = 2
LEAST_WHOLE = 0.9
ESSENTIAL_FAMILIES = 30
# Large genomes truly hold up to 15% of the core families twice.
MOST_DOUBLED = 0.2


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

    def counts(self) -> np.ndarray:
        """Genomes by families."""
        families = (self.family[self.genes(genome)] for genome in range(len(self.genomes)))
        return np.array([count_families(own, len(self.families)) for own in families], np.int16)

    def with_families(self, families: pd.Index) -> Self:
        """Genes of other families lose theirs."""
        renumbered = np.append(families.get_indexer(pd.Index(self.families)), -1).astype(np.int16)
        return replace(self, families=families.to_numpy(str), family=renumbered[self.family])

    def write(self, path: Path) -> None:
        with atomic(path) as partial:
            np.savez_compressed(partial, format_version=FORMAT_VERSION, **vars(self))


def read_gene_maps(path: Path) -> GeneMaps:
    with np.load(path) as stored:
        if stored["format_version"] != FORMAT_VERSION:
            raise AuditError(f"{path}: gene map format {stored['format_version']} is not {FORMAT_VERSION}")
        return GeneMaps(**{field.name: stored[field.name] for field in fields(GeneMaps)})


def choose_genomes(corpus: Corpus) -> pd.DataFrame:
    """A few species of each genus outside the test split, and a second strain of those that have one.

    Genomes with DNA come first, and complete ones first among those.
    """
    table = without_kept_out(corpus.table.query("split != 'test'"), "bins").sample(frac=1, random_state=0)
    table = table.sort_values(["kind", "status"], kind="stable")
    species = table.drop_duplicates("species_cluster").groupby(["family", "genus"]).head(SPECIES_PER_GENUS)
    strains = table[(table["kind"] == "genome") & table["species_cluster"].isin(species["species_cluster"])]
    return pd.concat([species, strains.drop(species.index, errors="ignore").drop_duplicates("species_cluster")])


def choose_mags(corpus: Corpus) -> pd.DataFrame:
    """Those of phyla that the test split lacks, since a MAG's family may be unknown. They give no labels."""
    mags, tested = corpus.mags, corpus.table.query("split == 'test'")["phylum"]
    return mags[mags["split"].isin(["train", "none"]) & ~mags["phylum"].isin(["", *tested])].assign(split="unlabelled")


def looks_whole(counts: np.ndarray, genomes: pd.DataFrame) -> np.ndarray:
    """A draft must hold its domain's core families. A complete genome may be truly reduced, so it need hold only
    the few that even the smallest genomes keep, which a file cut short loses like any others."""
    is_whole = np.zeros(len(genomes), bool)
    is_complete = (genomes["status"] == "complete").to_numpy()
    for domain in genomes["domain"].unique():
        members = (genomes["domain"] == domain).to_numpy()
        own = counts[members]
        core = own[:, (own == 1).mean(axis=0) >= 0.9]
        essential = core[:, np.argsort(-(core > 0).sum(axis=0), kind="stable")[:ESSENTIAL_FAMILIES]]
        held = np.where(is_complete[members], (essential > 0).mean(axis=1), (core > 0).mean(axis=1))
        is_whole[members] = (held >= LEAST_WHOLE) & ((core > 1).mean(axis=1) <= MOST_DOUBLED)
    return is_whole


def map_genes(proteomes: Proteomes, genomes: list[str], search: Search) -> GeneMaps:
    """The families are those that some gene hits."""
    hits = proteomes.search(genomes, search)[["genome", "start", "end", "family"]]
    families = pd.Index(sorted(set(hits["family"])))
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
