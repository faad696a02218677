"""Bases as small integers: A, C, G, T are 0-3, and anything else is UNKNOWN."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

UNKNOWN = 4
_ENCODE = bytes("ACGT".find(chr(byte).upper()) % 5 if byte < 128 else UNKNOWN for byte in range(256))
_DECODE = np.frombuffer(b"ACGTN", np.uint8)
_COMPLEMENT = np.array([3, 2, 1, 0, UNKNOWN], np.uint8)


def encode(sequence: str) -> Codes:
    return np.frombuffer(sequence.encode().translate(_ENCODE), np.uint8)


def decode(codes: Codes) -> str:
    return _DECODE[codes].tobytes().decode()


def reverse_complement(codes: Codes) -> Codes:
    """Works along the last axis, so on a matrix of reads too."""
    return _COMPLEMENT[codes[..., ::-1]]
