"""Counting the stretches that an assembly holds in one piece."""

import numpy as np

SCALES = (1_000, 10_000, 100_000)


def stretches_in(lengths: np.ndarray, scale: int) -> int:
    """Stretches start at every base, and overlap."""
    return int(np.maximum(lengths - scale + 1, 0).sum())


def intact_stretches(lengths: np.ndarray, positions: np.ndarray, hazards: np.ndarray, scale: int) -> float:
    """The expected number of stretches that cross no contig end and no real breakpoint.

    `positions` are along the contigs laid end to end, each naming the base after a break. Breakpoints are
    independent, and each is false with probability exp(-hazard). Several rows of `hazards` give their mean.
    """
    ends = np.cumsum(lengths)
    # A break spoils the stretches that start up to scale - 1 bases before it.
    breaks = np.concatenate([positions, ends])
    edges = np.concatenate([np.maximum(breaks - scale + 1, 0), breaks])
    order = np.argsort(edges, kind="stable")

    def open_at_edges(weights: np.ndarray) -> np.ndarray:
        changes = np.concatenate([weights, -weights], axis=1)[:, order]
        return np.asarray(changes.cumsum(axis=1) - changes)

    rows = np.atleast_2d(hazards)
    hazard = open_at_edges(np.hstack([rows, np.zeros((len(rows), len(ends)))]))
    [crosses_end] = open_at_edges(np.repeat([[0, 1]], [len(positions), len(ends)], axis=1)) > 0
    return float(np.exp(-hazard).mean(axis=0) @ (np.diff(edges[order], prepend=0) * ~crosses_end))
