"""Hashing k-mers, the same from either strand."""

import numpy as np
from numpy.typing import NDArray

from asmaudit.inputs.bases import UNKNOWN, Codes
from asmaudit.jit import kernel

K = 31
NO_KMER = np.uint64(2**64 - 1)


@kernel
def mix(value: np.uint64) -> np.uint64:
    """The SplitMix64 generator's mixing function (Steele, Lea and Flood, 2014)."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def hash_kmers(codes: Codes) -> NDArray[np.uint64]:
    """The hash of the k-mer that ends at each position; NO_KMER where there is none, or it holds an N."""
    hashes = np.full(len(codes), NO_KMER)
    mask = np.uint64(4**K - 1)
    forward = reverse = np.uint64(0)
    run = 0
    for position in range(len(codes)):
        base = codes[position]
        if base == UNKNOWN:
            run = 0
            continue
        forward = ((forward << np.uint64(2)) | np.uint64(base)) & mask
        reverse = (reverse >> np.uint64(2)) | (np.uint64(3 - base) << np.uint64(2 * K - 2))
        run += 1
        if run >= K:
            hashes[position] = mix(min(forward, reverse))
    return hashes
