"""The RNA genes that MIMAG asks of a high-quality bin: tRNAs by ARAGORN, and rRNAs by Barrnap's profiles.

Profiles are slow, so they see only the places that could hold their gene.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import distribution
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyaragorn
from pyhmmer.easel import DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import HMM, HMMFile, LongTargetsPipeline

from asmaudit.bins.genes import Gene
from asmaudit.bins.results import RRNAS, WHOLE_RRNA
from asmaudit.inputs.bases import UNKNOWN, Codes, encode, reverse_complement

# Barrnap's.
E_VALUE = 1e-6
AMINO_ACIDS = set("Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val".split())  # noqa: SIM905
_5S = RRNAS["rrna_5s"]
WORD, TILE = 12, 1000
# By chance a tile shares under one word with a long profile's consensus. A tile of the gene shares dozens.
FEWEST_WORDS = 8
# Far enough for a gene with introns, as Patescibacteria have.
FLANK = 4000
MOST_PLACES = 6
# Shorter predicted genes are often false, and may lie over a 5S gene.
SURE_GENE = 450
# PyARAGORN 0.3.0 is said to be thread-safe, but searches that run at once lose and double genes.
_ARAGORN = Lock()
# A pipeline holds up to 250 MB, and only the cycle collector frees it, so each is used again.
_idle_pipelines: list[LongTargetsPipeline[Any]] = []


class Profile(NamedTuple):
    hmm: HMM[Any]
    has_word: np.ndarray


def _words(codes: Codes) -> np.ndarray:
    """The word that starts at each position. Those with an N come out as some word or other, which does no harm."""
    words: np.ndarray = np.zeros(max(len(codes) - WORD + 1, 0), np.uint32)
    for offset in range(WORD):
        words = words << 2 | codes[offset : offset + len(words)] % UNKNOWN
    return words


@cache
def _profiles() -> dict[str, dict[str, Profile]]:
    """By kingdom and gene."""
    profiles: dict[str, dict[str, Profile]] = {}
    for kingdom in ("bac", "arc"):
        with HMMFile(str(distribution("pybarrnap").locate_file(f"pybarrnap/db/hmm/{kingdom}.hmm"))) as stored:
            for hmm in stored:
                consensus, has_word = encode(str(hmm.consensus).upper().replace("U", "T")), np.zeros(4**WORD, bool)
                has_word[np.concatenate([_words(consensus), _words(reverse_complement(consensus))])] = True
                profiles.setdefault(kingdom, {})[hmm.name] = Profile(hmm, has_word)
    return profiles


def _share_found(hmm: HMM[Any], sequence: str, searched_bases: int) -> int:
    """The percentage of the profile that matches, in one piece or several."""
    target = TextSequence(name="bin", sequence=sequence.replace("T", "U")).digitize(hmm.alphabet)
    try:
        pipeline = _idle_pipelines.pop()
    except IndexError:
        pipeline = LongTargetsPipeline(hmm.alphabet, window_length=3878)
    hits = pipeline.search_hmm(hmm.copy(), DigitalSequenceBlock(hmm.alphabet, [target]))
    pipeline.clear()
    _idle_pipelines.append(pipeline)
    is_matched = np.zeros(hmm.M, bool)
    for hit in hits:
        if hit.evalue * searched_bases / len(sequence) <= E_VALUE:
            alignment = hit.best_domain.alignment
            is_matched[alignment.hmm_from - 1 : alignment.hmm_to] = True
    return round(100 * is_matched.mean())


class Seed(NamedTuple):
    """A tile that shares many words with a profile. They sort with the likeliest first."""

    minus_words: int
    kingdom: str
    contig: int
    position: int


def _find_seeds(contigs: Sequence[str], words: np.ndarray, gene: str) -> list[Seed]:
    starts, seeds = np.cumsum([0, *map(len, contigs)]), []
    for kingdom, profiles in _profiles().items():
        hits = np.flatnonzero(profiles[gene].has_word[words])
        # A word counts once in a tile, or a run of one base would pass.
        hits = hits[np.unique(hits // TILE << 2 * WORD | words[hits], return_index=True)[1]]
        owners = np.searchsorted(starts, hits, side="right") - 1
        _, firsts, counts = np.unique(owners << 32 | hits // TILE, return_index=True, return_counts=True)
        for first, count in zip(firsts[counts >= FEWEST_WORDS], counts[counts >= FEWEST_WORDS], strict=True):
            seeds.append(Seed(-count, kingdom, owners[first], hits[first] - starts[owners[first]]))
    return sorted(seeds)


def _seeded_places(contigs: Sequence[str], seeds: list[Seed], gene: str) -> Iterator[tuple[HMM[Any], str]]:
    taken: list[Seed] = []
    for seed in seeds:
        is_new = not any(seed.contig == other.contig and abs(seed.position - other.position) < FLANK for other in taken)
        if is_new and len(taken) < MOST_PLACES:
            taken.append(seed)
            place = contigs[seed.contig][max(seed.position - FLANK, 0) : seed.position + FLANK]
            yield _profiles()[seed.kingdom][gene].hmm, place


def _between_genes(contigs: Sequence[str], genes: Sequence[Gene]) -> str:
    joined, pieces, reached = "".join(contigs), [], 0
    for start, end in [
        *((gene.start, gene.end) for gene in genes if gene.end - gene.start >= SURE_GENE),
        (len(joined), 0),
    ]:
        if start - reached >= 60:
            pieces.append(joined[max(reached - 40, 0) : start + 40])
        reached = max(reached, end)
    return "".join(pieces)


def find_trnas(contigs: Sequence[str]) -> set[str]:
    """The amino acids that have one."""
    with _ARAGORN:
        finder = pyaragorn.RNAFinder(11, tmrna=False, linear=True)
        return {gene.amino_acid for contig in contigs for gene in finder.find_rna(contig)} & AMINO_ACIDS


def _best_share(places: Iterable[tuple[HMM[Any], str]], searched_bases: int) -> int:
    best = 0
    for hmm, sequence in places:
        if (best := max(best, _share_found(hmm, sequence, searched_bases))) >= WHOLE_RRNA:
            break
    return best


def find_rna_genes(contigs: Sequence[str]) -> tuple[dict[str, int], set[int]]:
    """How much of their best copies 16S and 23S have, and for how many amino acids there is a tRNA. Then the numbers of
    the contigs that seem to hold some 16S or 23S."""
    found, holders = {"trnas": len(find_trnas(contigs))}, set[int]()
    words, bases = _words(encode("".join(contigs))), sum(map(len, contigs))
    for column, gene in RRNAS.items():
        if gene != _5S:
            seeds = _find_seeds(contigs, words, gene)
            found[column] = _best_share(_seeded_places(contigs, seeds, gene), bases)
            holders |= {seed.contig for seed in seeds}
    return found, holders


def find_5s(contigs: Sequence[str], genes: Sequence[Gene]) -> int:
    """It is too short and changeable for words to find it. `contigs` are in calling order, and `genes` are theirs."""
    between = _between_genes(contigs, genes)
    places = ((profiles[_5S].hmm, between) for profiles in _profiles().values() if between)
    return _best_share(places, sum(map(len, contigs)))
