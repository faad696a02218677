"""A trained DeepCheck: its network, its KOs, and how far its figures missed on genomes that were new to it."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from asmaudit.bins.contents import Annotated, count_families
from asmaudit.bins.deepcheck.network import Network
from asmaudit.bins.proteins import TOTALS

WEIGHTS, SETTINGS = "network.safetensors", "settings.json.gz"
BATCH = 64
MOST = np.array([100, np.inf])
CORE_SHARE, MOST_EXTRA_COPIES, MOST_UNSEEN = 0.9, 0.55, 0.08


@torch.inference_mode()
def estimate(network: Network, counts: Tensor) -> np.ndarray:
    """Completeness and contamination, within their bounds."""
    estimates = torch.cat([network(batch.to(network.gains)) for batch in torch.split(counts, BATCH)])
    return estimates.numpy(force=True).clip(0, MOST)


@dataclass(frozen=True)
class DeepCheckModel:
    """`single_copy` is the share of training genomes that hold each KO once.

    `misses` has, for each measure, a row of estimates and rows of the 5% and 95% quantiles of truth less estimate.
    """

    network: Network
    families: pd.Index
    single_copy: np.ndarray
    misses: np.ndarray

    totals = TOTALS

    def inputs(self, statistics: pd.DataFrame, bins: Sequence[Annotated]) -> Tensor:
        totals = statistics[list(TOTALS)].astype(float).fillna(0)
        counts = [count_families(family, len(self.families)) for _, family in bins]
        return torch.tensor(np.hstack([totals, counts])).to(self.network.gains)

    def middle(self, counts: Tensor) -> Tensor:
        return cast(Tensor, self.network(counts))

    def expected_once(self, counts: Tensor) -> np.ndarray:
        return np.tile(self.single_copy, (len(counts), 1))

    def faults(self, counts: np.ndarray, genes: np.ndarray) -> dict[str, np.ndarray]:
        """Far past its training, the network's own figure is no guide to how far."""
        core = counts[:, self.single_copy >= CORE_SHARE]
        is_unseen = self.network.ceilings[len(TOTALS) :].numpy(force=True) == 0
        return {
            "many of its KOs are in no bacterium or archaeon": counts[:, is_unseen].sum(axis=1) > MOST_UNSEEN * genes,
            "contamination is far over the 35% that DeepCheck was trained on": (
                (core - 1).clip(min=0).sum(axis=1) > MOST_EXTRA_COPIES * core.shape[1]
            ),
        }

    def quantiles(self, counts: Tensor) -> np.ndarray:
        """Shaped (bin, completeness or contamination, low or middle or high)."""
        measures = []
        for middle, (levels, low, high) in zip(estimate(self.network, counts).T, self.misses, strict=True):
            below, above = np.interp(middle, levels, low).clip(max=0), np.interp(middle, levels, high).clip(min=0)
            measures.append(np.column_stack([middle + below, middle, middle + above]))
        return np.stack(measures, axis=1).clip(0, MOST[:, None])

    def short_genes(self, one: Annotated, once: np.ndarray) -> tuple[int, int]:
        return 0, 0

    def suspects(self, one: Annotated) -> pd.DataFrame:
        return pd.DataFrame()

    def save(self, folder: Path) -> None:
        # Half precision halves the file.
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.network.state_dict().items()}
        save_file(
            {name: array.half() if array.ndim > 1 else array for name, array in weights.items()}, folder / WEIGHTS
        )
        settings = {
            "width": self.network.width,
            "misses": self.misses.round(3).tolist(),
            "single_copy": dict(zip(self.families, self.single_copy.round(3).tolist(), strict=True)),
        }
        (folder / SETTINGS).write_bytes(gzip.compress(json.dumps(settings).encode(), mtime=0))


def load_deepcheck(folder: Path) -> DeepCheckModel:
    settings, weights = json.loads(gzip.decompress((folder / SETTINGS).read_bytes())), load_file(folder / WEIGHTS)
    network = Network(weights["ceilings"], settings["width"])
    network.load_state_dict(weights)
    single_copy = pd.Series(settings["single_copy"])
    return DeepCheckModel(network.eval(), single_copy.index, single_copy.to_numpy(), np.array(settings["misses"]))
