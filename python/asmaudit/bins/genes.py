"""Gene calling with Prodigal, through Pyrodigal."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyrodigal

from asmaudit.inputs.bases import UNKNOWN, encode

# Prodigal's advice: with less sequence than this, use its ready-made profiles instead of training.
SHORTEST_FOR_TRAINING = 100_000
# Read with code 11, a genome where TGA is no stop falls apart into short genes. The margins are CheckM2's.
RECODED_GAIN = 0.05
RECODED_DENSITY = 0.7
# Above this, code 4 is not worth the time: even dense genomes could hardly gain that much.
PLAINLY_STANDARD_DENSITY = 0.86
# Mycoplasmas have 0.8-1.2% tryptophan. Where TGA is glycine, code 4 gives 2-5%.
MOST_TRYPTOPHAN = 0.016


class Gene(NamedTuple):
    """`start` and `end` are half-open, along the contigs laid end to end from longest to shortest."""

    start: int
    end: int
    protein: str
    contig: int
    bases: str


@dataclass(frozen=True)
class GeneCalls:
    genes: list[Gene]
    genetic_code: int
    coding_density: float


def count_codons(genes: list[Gene]) -> np.ndarray:
    """Genes by the 64 codons."""
    triplets = encode("".join(gene.bases for gene in genes)).reshape(-1, 3)
    owners = np.repeat(np.arange(len(genes)), [len(gene.bases) // 3 for gene in genes])
    cells = (64 * owners + triplets @ [16, 4, 1])[triplets.max(axis=1, initial=0) < UNKNOWN]
    return np.bincount(cells.astype(int), minlength=64 * len(genes)).reshape(-1, 64).astype(np.uint16)


def calling_rank(contig: str) -> tuple[int, str]:
    """Prodigal trains on the contigs joined together, so their order in the file must not reach it."""
    return -len(contig), contig


def in_calling_order(contigs: Iterable[str]) -> list[str]:
    return sorted(filter(None, contigs), key=calling_rank)


def _call(contigs: list[str], genetic_code: Literal[4, 11, 25]) -> GeneCalls:
    length = sum(map(len, contigs))
    finder = pyrodigal.GeneFinder(meta=length < SHORTEST_FOR_TRAINING, mask=True)
    if not finder.meta:
        finder.train(*contigs, translation_table=genetic_code)
    genes = []
    offset = coding = covered_to = 0
    for number, contig in enumerate(contigs):
        for found in finder.find_genes(contig):
            place = offset + found.begin - 1, offset + found.end
            gene = Gene(*place, found.translate(include_stop=False), number, found.sequence())
            coding += max(0, gene.end - max(gene.start, covered_to))
            covered_to = max(covered_to, gene.end)
            genes.append(gene)
        offset += len(contig)
    known_bases = length - sum(contig.count("N") for contig in contigs)
    return GeneCalls(genes, genetic_code, coding / max(known_bases, 1))


def call_genes(contigs: Iterable[str]) -> GeneCalls:
    """Call genes with code 11, or with code 4 or 25 where reading through TGA is clearly better."""
    ordered = in_calling_order(contigs)
    standard = _call(ordered, 11)
    if standard.coding_density > PLAINLY_STANDARD_DENSITY or sum(map(len, ordered)) < SHORTEST_FOR_TRAINING:
        return standard
    recoded = _call(ordered, 4)
    if recoded.coding_density <= max(standard.coding_density + RECODED_GAIN, RECODED_DENSITY):
        return standard
    residues = "".join(gene.protein for gene in recoded.genes)
    return _call(ordered, 25) if residues.count("W") > MOST_TRYPTOPHAN * len(residues) else recoded
