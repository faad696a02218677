"""Tracks of the assembly's own sequence. Assemblers go wrong at repeats."""

from collections.abc import Callable

import numpy as np

from asmaudit.evidence.kmers import NO_KMER, K, hash_kmers
from asmaudit.evidence.tracks import BIN, SHORTEST_MISASSEMBLY, Track, mark
from asmaudit.inputs.assembly import Assembly
from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel
from asmaudit.parallel import ordered_map

SAMPLE_LIMIT = NO_KMER // np.uint64(8)
BLOCK = 250_000
TANDEM_K = 14
TANDEM_REACH = 600
TANDEM_SLOTS = 1 << 13


@kernel
def _sample(codes: Codes, contig_starts: np.ndarray) -> np.ndarray:
    hashes = hash_kmers(codes)
    for start in contig_starts:
        hashes[start : start + K - 1] = NO_KMER
    count = 0
    for value in hashes:
        hashes[count] = value
        count += value < SAMPLE_LIMIT
    return hashes[:count].copy()


def recurring_kmers(assembly: Assembly, show: Callable[[np.ndarray], None], threads: int) -> np.ndarray:
    """The sampled k-mers that occur more than once, as a hash table in which NO_KMER marks a free slot.

    `show` is given all the sampled k-mers, block by block.
    """
    offsets = assembly.offsets

    def sample(start: int) -> np.ndarray:
        end = min(start + BLOCK + K - 1, offsets[-1])
        inside = offsets[np.searchsorted(offsets, start) : np.searchsorted(offsets, end)]
        sampled = _sample(assembly.codes(0, start, end), inside - start)
        show(sampled)
        return sampled

    # It grows in place, where joining the blocks would hold them all twice.
    joined = bytearray()
    for block in ordered_map(sample, range(0, offsets[-1], BLOCK), threads):
        joined += block.data
    kmers = np.frombuffer(joined, np.uint64)
    kmers.sort()
    return _table_of(np.unique(kmers[1:][kmers[1:] == kmers[:-1]]))


@kernel
def _slot_of(table: np.ndarray, kmer: np.uint64) -> int:
    mask = len(table) - 1
    slot = np.int64(kmer & np.uint64(mask))
    while table[slot] != kmer and table[slot] != NO_KMER:
        slot = (slot + 1) & mask
    return int(slot)


@kernel
def _table_of(kmers: np.ndarray) -> np.ndarray:
    size = 2
    while size < 3 * len(kmers):
        size *= 2
    table = np.full(size, NO_KMER)
    for kmer in kmers:
        table[_slot_of(table, kmer)] = kmer
    return table


@kernel
def add_sequence(tracks: np.ndarray, codes: Codes, hashes: np.ndarray, recurring: np.ndarray) -> None:
    last_words, last_places = np.full(TANDEM_SLOTS, -1, np.int32), np.zeros(TANDEM_SLOTS, np.int32)
    word = 0
    for position, base in enumerate(codes):
        tracks[position // BIN, Track.GC.value] += (base == 1) | (base == 2)
        if base == UNKNOWN:
            mark(tracks, Track.GAP.value, position)
            continue
        word = (word << 2 | base) & (4**TANDEM_K - 1)
        slot = (word ^ word >> TANDEM_K) & (TANDEM_SLOTS - 1)
        if last_words[slot] == word and position - last_places[slot] <= TANDEM_REACH:
            track = Track.TANDEM_SHORT + (position - last_places[slot] >= SHORTEST_MISASSEMBLY)
            mark(tracks, track, position - TANDEM_K // 2)
            mark(tracks, track, last_places[slot] - TANDEM_K // 2)
        last_words[slot], last_places[slot] = word, position
    # Gathered first, since a test that holds one time in eight at random is slow to branch on.
    sampled, count = np.empty(len(hashes) + 1, np.int32), 0
    for position, kmer in enumerate(hashes):
        sampled[count] = position
        count += kmer < SAMPLE_LIMIT
    for position in sampled[:count]:
        if recurring[_slot_of(recurring, hashes[position])] != NO_KMER:
            mark(tracks, Track.RECURRING.value, position - K // 2)
