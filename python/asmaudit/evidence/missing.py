"""How much sequence the reads hold that the assembly lacks, from a sample of the unplaced reads' k-mers.

Counting unmapped reads would not do: in a metagenome most come from organisms too rare to assemble.
"""

import numpy as np

from asmaudit.evidence import htslib
from asmaudit.evidence.kmers import NO_KMER, K, hash_kmers
from asmaudit.evidence.store import Library
from asmaudit.jit import kernel

# A multiple of the sampling of the assembly's own k-mers, against which these are struck out.
FIRST_SAMPLING = 64
MOST_KMERS = 2_000_000
BATCH = 500_000
# At 5x, reads of 150 bases hold a 31-mer four times.
SOLID_COUNT = 4
NOISY, LEAST_CHANCE = 0.01, 0.2


@kernel
def _sample_reads(query: htslib.Query, limit: np.uint64) -> tuple[np.ndarray, int, int, bool]:
    """One batch: its hashes under `limit`, its reads, how many of them are unmapped, and whether more may follow."""
    sampled = np.empty(1024, np.uint64)
    count = reads = unmapped = 0
    while count < BATCH and htslib.advance(query):
        record, packed = htslib.current(query), htslib.payload(query)[1]
        if record.flag & (htslib.IGNORED | htslib.SUPPLEMENTARY):
            continue
        reads += 1
        unmapped += record.flag & htslib.UNMAPPED != 0
        codes = np.empty(record.l_qseq, np.uint8)
        for position in range(record.l_qseq):
            codes[position] = htslib.base_at(packed, position)
        if count + len(codes) > len(sampled):
            sampled = np.concatenate((sampled, np.empty(count + len(codes), np.uint64)))
        for value in hash_kmers(codes):
            if value < limit:
                sampled[count] = value
                count += 1
    return sampled[:count], reads, unmapped, count >= BATCH


class StrayKmers:
    """Counts of the k-mers whose hash is under a limit, which halves whenever they grow too many."""

    def __init__(self, libraries: list[Library]) -> None:
        """Long reads' k-mers count only where there are no short reads."""
        self.long_libraries = libraries if all(library.is_long for library in libraries) else []
        self.sampling = FIRST_SAMPLING
        self.hashes = np.empty(0, np.uint64)
        self.counts = np.empty(0, np.int64)
        self.reads = 0
        self.unmapped_reads = 0

    @property
    def limit(self) -> np.uint64:
        return NO_KMER // np.uint64(self.sampling)

    def add_reads(self, reader: htslib.Reader, library: Library) -> None:
        """Take in the unplaced reads, and those on contigs that were dropped from the FASTA after mapping."""
        pending: list[np.ndarray] = []
        pending_size, is_counted = 0, bool(self.long_libraries) or not library.is_long
        for reference_id in [*reader.alignments.dropped_ids, htslib.UNPLACED]:
            with reader.query(reference_id) as query:
                has_more = True
                while has_more:
                    sampled, reads, unmapped, has_more = _sample_reads(
                        query, self.limit if is_counted else np.uint64(0)
                    )
                    self.reads += reads
                    self.unmapped_reads += unmapped
                    pending.append(sampled.copy())
                    pending_size += len(sampled)
                    if pending_size >= BATCH:
                        self._merge(np.concatenate(pending))
                        pending, pending_size = [], 0
        if pending:
            self._merge(np.concatenate(pending))

    def _merge(self, sampled: np.ndarray) -> None:
        self.hashes, groups = np.unique(np.concatenate([self.hashes, sampled]), return_inverse=True)
        self.counts = np.bincount(groups, np.concatenate([self.counts, np.ones(len(sampled))])).astype(np.int64)
        while len(self.hashes) > MOST_KMERS:
            self.sampling *= 2
            kept = self.hashes < self.limit
            self.hashes, self.counts = self.hashes[kept], self.counts[kept]

    def strike_out(self, held: np.ndarray) -> None:
        """Forget k-mers that the assembly does hold. Threads may call this at once: it only writes zeros."""
        if len(self.hashes):
            _strike_out(self.hashes, self.counts, held)

    def missing_bases(self) -> int:
        if all(library.error_rate < NOISY for library in self.long_libraries):
            return int((self.counts >= SOLID_COUNT).sum()) * self.sampling
        # Few of a noisy read's k-mers are right. Those seen twice are scaled up by the chance of that.
        usual = sum(library.depth * (1 - library.error_rate) ** K for library in self.long_libraries)
        chance = max(1 - np.exp(-usual) * (1 + usual), LEAST_CHANCE)
        return round(int((self.counts >= 2).sum()) * self.sampling / float(chance))


@kernel
def _strike_out(hashes: np.ndarray, counts: np.ndarray, held: np.ndarray) -> None:
    for value in held:
        if value <= hashes[-1]:
            place = np.searchsorted(hashes, value)
            if hashes[place] == value:
                counts[place] = 0
