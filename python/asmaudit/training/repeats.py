"""Cutting genomes down to the places where assemblers go wrong, which multiplies the errors won per CPU-hour."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from asmaudit.evidence.kmers import NO_KMER, hash_kmers
from asmaudit.inputs.bases import Codes

TILE = 100
FLANK_TILES = 13
BASES_PER_GENOME = 200_000
ORDINARY_ONE_IN = 60_000
STRAIN_ONE_IN = 8
STRAIN_GAP = 250
FEWEST_SHARED_BY_STRAINS = 0.1
STRAIN_ANCHORS = 25


def _tiles_near(places: np.ndarray, length: int) -> np.ndarray:
    """For each tile of a sequence, whether one of the places lies within a flank of it."""
    hits = np.bincount(places // TILE, minlength=length // TILE + 1)
    return np.convolve(hits, np.ones(2 * FLANK_TILES + 1))[FLANK_TILES:-FLANK_TILES] > 0


def _anchors(hashes: np.ndarray) -> np.ndarray:
    """Repeated k-mers, as many as the budget allows, and a few ordinary ones to give ordinary sequence."""
    kmers = np.sort(hashes[hashes != NO_KMER])
    places = _places(hashes, kmers[1:][kmers[1:] == kmers[:-1]])
    repeated = hashes[places]
    # One k-mer for each stretch of repeat, so that long repeats don't crowd out the many short ones.
    chosen = np.unique(repeated[np.diff(places, prepend=-TILE - 1) > TILE])
    while _tiles_near(places[_places(repeated, chosen)], len(hashes)).sum() * TILE > BASES_PER_GENOME:
        chosen = chosen[: len(chosen) * 3 // 4]
    return np.concatenate([chosen, kmers[kmers % np.uint64(ORDINARY_ONE_IN) == 0][:15]])


def _strain_anchors(sampled: list[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """K-mers at which a genome parts from a close relative, given each genome's sample of (places, k-mers)."""
    kmers, genomes = np.unique(np.concatenate([np.unique(kmers) for _, kmers in sampled]), return_counts=True)
    anchors = []
    for places, own in sampled:
        shared = _places(own, kmers[genomes > 1])
        if len(shared) > FEWEST_SHARED_BY_STRAINS * len(own):
            before_gaps = shared[:-1][np.diff(places[shared]) > STRAIN_GAP]
            anchors.append(np.unique(own[before_gaps])[:STRAIN_ANCHORS])
    return anchors


def _sample(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.flatnonzero(hashes % np.uint64(STRAIN_ONE_IN) == 0)
    return places, hashes[places]


def _places(hashes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    # pandas looks up in a hash table, where NumPy would sort the whole genome.
    return np.flatnonzero(pd.Series(hashes).isin(wanted))


def repeat_regions(genomes: Mapping[str, list[Codes]]) -> dict[str, list[Codes]]:
    """Each genome's stretches around any genome's anchors, so that related strains keep the same places."""
    hashes = {genome: [hash_kmers(codes) for codes in sequences] for genome, sequences in genomes.items()}
    whole = [np.concatenate(parts) for parts in hashes.values()]
    anchors = np.concatenate([*map(_anchors, whole), *_strain_anchors([_sample(genome) for genome in whole])])
    regions: dict[str, list[Codes]] = {genome: [] for genome in genomes}
    for genome, sequences in genomes.items():
        for codes, sequence_hashes in zip(sequences, hashes[genome], strict=True):
            kept = _tiles_near(_places(sequence_hashes, anchors), len(codes))
            edges = TILE * np.flatnonzero(np.diff(kept, prepend=False, append=False))
            regions[genome] += [codes[start:end] for start, end in edges.reshape(-1, 2)]
    return regions
