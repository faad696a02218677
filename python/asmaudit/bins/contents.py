"""What the default model needs of a bin beside its hits: where its genes lie, their codons, and which are alike."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asmaudit.bins.members import Members

WORD = 8
# Odd numbers, so that multiplying by one shuffles the words.
_SHUFFLERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


class Contents(NamedTuple):
    """A row for each gene, in the order of their contigs, but `codons` has one for each contig that has genes.

    Proteins given as such have no codons, and each counts as a contig.
    """

    contig: np.ndarray
    length: np.ndarray
    sketches: np.ndarray
    codons: np.ndarray


# A bin's contents, and the family of each of its genes or -1.
Annotated = tuple[Contents, np.ndarray]


def count_families(family: np.ndarray, families: int, weights: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(family + 1, weights, families + 1)[1:]


def sketch_proteins(proteins: list[str]) -> np.ndarray:
    """Three hashes of each. Equal proteins share the first, and alike ones often share the others (MinHash)."""
    if not proteins:
        return np.zeros((0, 1 + len(_SHUFFLERS)), np.uint32)
    padded = [protein.ljust(WORD) for protein in proteins]
    text, ends = "".join([*padded, " " * WORD]).encode(), np.cumsum(list(map(len, padded)))
    words = np.ndarray(ends[-1], "<u8", text, strides=1)
    is_whole = np.ones(len(words), bool)
    is_whole[ends[:, None] - np.arange(1, WORD)] = False
    starts = np.append(0, ends[:-1])
    shuffled = [(words * shuffler >> np.uint64(32)) for shuffler in _SHUFFLERS]
    least = [np.minimum.reduceat(np.where(is_whole, own, 2**32), starts) for own in shuffled]
    return np.column_stack([np.add.reduceat(shuffled[0] * is_whole, starts), *least]).astype(np.uint32)


def group_by_contig(
    contig: np.ndarray, length: np.ndarray, sketches: np.ndarray, codons: np.ndarray | None
) -> Contents:
    """From rows for genes. Without `codons`, `contig` plays no part."""
    if codons is None or not len(contig):
        return Contents(np.arange(len(length)), length, sketches, np.zeros((0, 64), np.int32))
    is_first = np.diff(contig, prepend=-1) != 0
    return Contents(
        np.cumsum(is_first) - 1, length, sketches, np.add.reduceat(codons, np.flatnonzero(is_first), dtype=np.int32)
    )


def add_arrays(archive: zipfile.ZipFile, owner: int, arrays: Contents | Members) -> None:
    for name, array in arrays._asdict().items():
        with archive.open(f"{type(arrays).__name__}/{owner}/{name}.npy", "w") as entry:
            np.save(entry, array)


def read_arrays[Arrays: (Contents, Members)](path: Path, kind: type[Arrays]) -> Iterator[Arrays]:
    """Each bin's in turn."""
    with np.load(path) as stored:
        for owner in range(len(stored) // (len(Contents._fields) + len(Members._fields))):
            yield kind(*(stored[f"{kind.__name__}/{owner}/{name}"] for name in kind._fields))
