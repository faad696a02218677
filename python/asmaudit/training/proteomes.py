"""The corpus's genes, called once and kept, and their hits to a database."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.bins.genes import Gene, call_genes
from asmaudit.bins.search import Search, read_hits, search_proteins
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta, read_records, write_fasta
from asmaudit.parallel import ordered_map
from asmaudit.tables import write_table
from asmaudit.training.corpus import Corpus

log = logging.getLogger(__name__)

# For a proteome with no DNA, genes are laid out in file order with a typical spacing.
INTERGENIC_BASES = 120
GENOMES_PER_SEARCH = 100


@dataclass(frozen=True)
class Proteomes:
    corpus: Corpus
    cache: Path
    threads: int

    def genes(self, genome: str) -> pd.DataFrame:
        """Columns `start`, `end` and `protein`."""
        path = self.cache / f"{genome}.tsv"
        if not path.exists():
            write_table(pd.DataFrame(self._find_genes(genome), columns=list(Gene._fields)), path)
        return pd.read_csv(path, sep="\t", keep_default_na=False)

    def _find_genes(self, genome: str) -> list[Gene]:
        path = self.corpus.path(genome)
        if self.corpus.table.at[genome, "kind"] == "genome":
            return call_genes(sequence for _, sequence in read_fasta(path)).genes
        # Unlike `read_proteins`, this passes over stray marks, so that one protein cannot stop a long training.
        proteins = ["".join(filter(str.isalpha, protein)) for _, protein in read_records(path)]
        proteins = list(filter(None, proteins))
        ends = np.cumsum([3 * len(protein) + INTERGENIC_BASES for protein in proteins])
        return [Gene(end - 3 * len(protein), end, protein) for protein, end in zip(proteins, ends, strict=True)]

    def search(self, genomes: Sequence[str], search: Search) -> pd.DataFrame:
        """Every gene that hits the database: `genome`, `family`, `bitscore` and the gene's own columns."""
        found = []
        for first in range(0, len(genomes), GENOMES_PER_SEARCH):
            batch = list(genomes[first : first + GENOMES_PER_SEARCH])
            log.info("Searching genomes %d-%d of %d", first + 1, first + len(batch), len(genomes))
            genes = pd.concat(dict(enumerate(ordered_map(self.genes, batch, self.threads))), names=["owner", "gene"])
            with scratch(self.cache) as work:
                names = (f"{owner}_{gene}" for owner, gene in genes.index)
                write_fasta(zip(names, genes["protein"], strict=True), work / "proteins.faa")
                search_proteins(work / "proteins.faa", search, work / "hits.tsv", self.threads)
                hits = read_hits(work / "hits.tsv").join(genes, on=["owner", "gene"])
            found.append(hits.assign(genome=[batch[owner] for owner in hits["owner"]]))
        return pd.concat(found, ignore_index=True).drop(columns=["owner", "gene"])
