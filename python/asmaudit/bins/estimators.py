"""What prediction and explanation ask of a bin model, whichever it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from asmaudit.bins.contents import Annotated
from asmaudit.bins.deepcheck.model import load_deepcheck
from asmaudit.bins.model import TOTALS, BinModel, clip_percentages, load_bin_model
from asmaudit.bins.search import DATABASE, database_families
from asmaudit.models import DEEPCHECK, StoredModel

# Of a yeast's genes, 0.1 have a family. Of the training genomes, only Mycoplasma haemofelis falls under this.
FEWEST_HITS = 0.15


class Estimator(Protocol):
    """A row of input is a bin's `totals` and its counts of `families`."""

    @property
    def totals(self) -> tuple[str, ...]: ...

    @property
    def families(self) -> pd.Index: ...

    @property
    def single_copy(self) -> np.ndarray:
        """The share of all its training genomes that hold each family exactly once."""

    def inputs(self, statistics: pd.DataFrame, bins: Sequence[Annotated], /) -> Tensor: ...

    def middle(self, inputs: Tensor, /) -> Tensor:
        """Completeness and contamination, unclipped so that they have gradients."""

    def quantiles(self, inputs: Tensor, /) -> np.ndarray:
        """Shaped (bin, completeness or contamination, low or middle or high)."""

    def expected_once(self, inputs: Tensor, /) -> np.ndarray:
        """For each bin and family, the chance that the whole genome holds it exactly once."""

    def faults(self, counts: np.ndarray, genes: np.ndarray, /) -> dict[str, np.ndarray]:
        """Statuses of its own, and which of the bins with these family counts and numbers of genes get them."""


@dataclass(frozen=True)
class MarkerEstimator:
    model: BinModel
    families: pd.Index

    totals = TOTALS

    @property
    def single_copy(self) -> np.ndarray:
        return self.model.references.single_anywhere.numpy(force=True)

    def inputs(self, statistics: pd.DataFrame, bins: Sequence[Annotated]) -> Tensor:
        return self.model.inputs(bins)

    def _unclipped(self, inputs: Tensor) -> Tensor:
        return self.model.forward(self.model.describe(inputs))

    def middle(self, inputs: Tensor) -> Tensor:
        return self._unclipped(inputs)[..., 1]

    def quantiles(self, inputs: Tensor) -> np.ndarray:
        return clip_percentages(self._unclipped(inputs)).numpy(force=True)

    def expected_once(self, inputs: Tensor) -> np.ndarray:
        return self.model.references.expectations(inputs[:, len(TOTALS) :])[1].numpy(force=True)

    def faults(self, counts: np.ndarray, genes: np.ndarray) -> dict[str, np.ndarray]:
        return {"too few of its genes are like a bacterium's or archaeon's": counts.sum(axis=1) < FEWEST_HITS * genes}


def load_estimator(stored: StoredModel, device: torch.device) -> Estimator:
    """In double precision, so that neither batch nor device can change a rounded figure."""
    if stored.card.get("method") == DEEPCHECK:
        deepcheck = load_deepcheck(stored.folder)
        deepcheck.network.to(device, torch.float64)
        return deepcheck
    model = load_bin_model(stored.folder).to(device, torch.float64)
    return MarkerEstimator(model, database_families(stored.folder / DATABASE))
