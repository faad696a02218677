"""Fitting the breakpoint model's small network."""

from functools import partial
from itertools import pairwise

import numpy as np
import torch

from asmaudit.contigs.perceptron import Weights, logits, squashed, standardised

HIDDEN = (96, 48)
EPOCHS = 30
BATCH = 512
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 2e-3, 0.3, 0.1
# Sound windows are many and alike, so each epoch draws a share of them.
SOUND_SHARE = 0.1
SCALING_ROWS = 20_000


def _first_weights(matrix: np.ndarray, rng: np.random.Generator) -> Weights:
    rows = matrix[rng.permutation(len(matrix))[:SCALING_ROWS]]
    spread = np.maximum(np.quantile(np.abs(np.nan_to_num(rows)), 0.9, axis=0), 0.01) / 2
    weights = {
        "spread": spread,
        "mean": squashed(rows, spread).mean(0),
        "deviation": squashed(rows, spread).std(0) + 1e-3,
    }
    for layer, (inputs, outputs) in enumerate(pairwise([matrix.shape[1], *HIDDEN, 1])):
        weights[f"weight.{layer}"] = rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)
        weights[f"bias.{layer}"] = np.zeros(outputs)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def fit_perceptron(
    matrix: np.ndarray, labels: np.ndarray, worth: np.ndarray, start: Weights | None, seed: int
) -> Weights:
    """`worth` weighs the rows. Weights from `start` move a tenth as fast as new ones."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    # More threads gain nothing on batches so small, and would change the sums' order.
    torch.set_num_threads(1)
    weights = start or _first_weights(matrix, rng)
    layers = {name: torch.tensor(array, requires_grad=True) for name, array in weights.items() if "." in name}
    optimiser = torch.optim.AdamW(layers.values(), weight_decay=WEIGHT_DECAY, fused=True)
    dropout = partial(torch.nn.functional.dropout, p=DROPOUT)
    for epoch in range(EPOCHS):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - epoch / EPOCHS) * (0.1 if start else 1)
        drawn = rng.permutation(np.flatnonzero(labels | (rng.random(len(labels)) < SOUND_SHARE)))
        for batch in np.array_split(drawn, len(drawn) // BATCH + 1):
            optimiser.zero_grad()
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                logits(torch.tensor(standardised(matrix[batch], weights)), layers, dropout),
                torch.tensor(labels[batch], dtype=torch.float),
                torch.tensor(worth[batch] / np.where(labels[batch], 1, SOUND_SHARE), dtype=torch.float),
            )
            torch.autograd.backward(loss)
            optimiser.step()
    return weights | {name: tensor.numpy(force=True) for name, tensor in layers.items()}
