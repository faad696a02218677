"""A bin's contigs as the user named them, and how each is known again in the assembly."""

import hashlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

# A shorter contig may well lie between two genes.
SHORTEST_BARREN = 1500
BARREN_DENSITY = 0.5
LONGEST_OPERON = 10_000


class Members(NamedTuple):
    """`row` is a contig's number in its bin's contents, or -1 if it has no gene. An operon is little but rRNA genes."""

    contig: np.ndarray
    length: np.ndarray
    gc: np.ndarray
    checksum: np.ndarray
    row: np.ndarray
    is_barren: np.ndarray
    is_operon: np.ndarray


def checksum(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:16]


def describe_members(
    records: Sequence[tuple[str, str]], coding_bases: np.ndarray, with_rrna: Collection[int]
) -> Members:
    """`records` are in calling order. A barren contig has under half of the bin's usual share of genes, as most of an
    animal's or plant's DNA has."""
    names, sequences = [name for name, _ in records], [sequence for _, sequence in records]
    lengths = np.array(list(map(len, sequences)), int)
    strong, weak = (np.array([sum(map(own.count, pair)) for own in sequences], int) for pair in ("GC", "AT"))
    densities = coding_bases / np.maximum(strong + weak, 1)
    # The upper quartile, so that the bin may be more than half barren.
    usual = np.quantile(densities, 0.75, weights=lengths + 1, method="inverted_cdf") if records else 0
    is_operon = np.isin(np.arange(len(records)), list(with_rrna)) & (lengths <= LONGEST_OPERON)
    return Members(
        contig=np.array(names, str),
        length=lengths,
        gc=(100 * strong / np.maximum(strong + weak, 1)).round(2),
        checksum=np.array(list(map(checksum, sequences)), str),
        row=np.where(coding_bases > 0, np.cumsum(coding_bases > 0) - 1, -1),
        is_barren=(strong + weak >= SHORTEST_BARREN) & (densities < BARREN_DENSITY * usual) & ~is_operon,
        is_operon=is_operon,
    )
