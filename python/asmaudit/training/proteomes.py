"""The corpus's genes, called once and kept, and their hits to a database."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from numpy.lib.npyio import NpzFile

from asmaudit.bins.genes import call_genes, count_codons, in_calling_order
from asmaudit.bins.search import Search, read_hits, search_proteins
from asmaudit.files import atomic, scratch
from asmaudit.inputs.fasta import read_fasta, read_records, write_fasta
from asmaudit.parallel import ordered_map
from asmaudit.training.corpus import Corpus
from asmaudit.training.simulated_bins import profile_tiles

log = logging.getLogger(__name__)

# For a proteome with no DNA, genes are laid out in file order with a typical spacing.
INTERGENIC_BASES = 120
GENOMES_PER_SEARCH = 100


@dataclass(frozen=True)
class Proteomes:
    corpus: Corpus
    cache: Path
    threads: int

    def _stored(self, genome: str) -> NpzFile:
        path = self.cache / f"{genome}.npz"
        if not path.exists():
            with atomic(path) as partial:
                np.savez(partial, allow_pickle=False, **self._find_genes(genome))
        return cast(NpzFile, np.load(path))

    def genes(self, genome: str) -> pd.DataFrame:
        """Columns `start`, `end` and `protein`."""
        with self._stored(genome) as stored:
            proteins = stored["proteins"].tobytes().decode().split()
            return pd.DataFrame({"start": stored["start"], "end": stored["end"], "protein": proteins})

    def composition(self, genome: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Its genes' codons and its tiles, unless it is a proteome."""
        with self._stored(genome) as stored:
            return (stored["codons"], stored["tiles"]) if "codons" in stored else None

    def _find_genes(self, genome: str) -> dict[str, np.ndarray]:
        path = self.corpus.path(genome)
        if self.corpus.kind(genome) == "genome":
            contigs = in_calling_order(sequence for _, sequence in read_fasta(path))
            genes = call_genes(contigs).genes
            proteins, starts, ends = ([getattr(gene, name) for gene in genes] for name in ("protein", "start", "end"))
            arrays = {"start": np.array(starts), "end": np.array(ends)}
            arrays |= {"codons": count_codons(genes), "tiles": profile_tiles("".join(contigs))}
        else:
            # Unlike `read_proteins`, this passes over stray marks, so that one protein cannot stop a long training.
            proteins = list(filter(None, ("".join(filter(str.isalpha, text)) for _, text in read_records(path))))
            lengths = 3 * np.array([len(protein) for protein in proteins])
            stops = np.cumsum(lengths + INTERGENIC_BASES)
            arrays = {"start": stops - lengths, "end": stops}
        return arrays | {"proteins": np.frombuffer(" ".join(proteins).upper().encode(), np.uint8)}

    def search(self, genomes: Sequence[str], search: Search) -> pd.DataFrame:
        """Every gene that hits the database: `genome`, `family`, `bitscore`, `start` and `end`."""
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
            found.append(hits.drop(columns="protein").assign(genome=np.array(batch)[hits["owner"]]))
        return pd.concat(found, ignore_index=True).drop(columns=["owner", "gene"])
