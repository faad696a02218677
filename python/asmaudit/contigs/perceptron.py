"""A small network on a window's features. It runs in NumPy, since importing PyTorch would take longer than it does."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

# `spread`, `mean` and `deviation` scale the features; then come `weight.N` and `bias.N` for each layer.
Weights = dict[str, np.ndarray]

LAYERS = 3
MOST_DEVIATIONS = 6


def squashed(matrix: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Most features are counts with long tails, and a missing one is a region off the contig."""
    return np.asarray(np.arcsinh(np.where(np.isnan(matrix), 0, matrix) / spread))


def standardised(matrix: np.ndarray, weights: Weights) -> np.ndarray:
    scores = (squashed(matrix, weights["spread"]) - weights["mean"]) / weights["deviation"]
    return np.asarray(scores.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))


def logits(rows: Any, weights: Mapping[str, Any], dropout: Callable[[Any], Any] = lambda rows: rows) -> Any:
    """For standardised rows, as arrays or as tensors."""
    for layer in range(LAYERS - 1):
        rows = (dropout(rows) @ weights[f"weight.{layer}"] + weights[f"bias.{layer}"]).clip(min=0)
    return (rows @ weights[f"weight.{LAYERS - 1}"] + weights[f"bias.{LAYERS - 1}"])[:, 0]
