"""What prediction and explanation ask of a bin model, whichever it is."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from asmaudit.bins.deepcheck.model import load_deepcheck
from asmaudit.bins.model import BinModel, clip_percentages, load_bin_model
from asmaudit.bins.search import DATABASE, database_families
from asmaudit.models import DEEPCHECK, StoredModel


class Estimator(Protocol):
    """A row of input is a bin's `totals`, which are columns of its statistics, and its counts of `families`."""

    @property
    def totals(self) -> tuple[str, ...]: ...

    @property
    def families(self) -> pd.Index: ...

    @property
    def is_marker(self) -> np.ndarray: ...

    def middle(self, inputs: Tensor, /) -> Tensor:
        """Completeness and contamination, unclipped so that they have gradients."""

    def quantiles(self, inputs: Tensor, /) -> np.ndarray:
        """Shaped (bin, completeness or contamination, low or middle or high)."""

    def expected_once(self, inputs: Tensor, /) -> np.ndarray:
        """For each bin and family, the chance that the whole genome holds it exactly once."""

    def faults(self, inputs: Tensor, /) -> dict[str, np.ndarray]:
        """Statuses of its own, and the bins that get them."""


@dataclass(frozen=True)
class MarkerEstimator:
    model: BinModel
    families: pd.Index

    totals = ("coding_bases",)

    @property
    def is_marker(self) -> np.ndarray:
        return np.ones(len(self.families), bool)

    def _unclipped(self, inputs: Tensor) -> Tensor:
        return self.model.forward(self.model.describe(inputs[:, 1:], inputs[:, 0]))

    def middle(self, inputs: Tensor) -> Tensor:
        return self._unclipped(inputs)[..., 1]

    def quantiles(self, inputs: Tensor) -> np.ndarray:
        return clip_percentages(self._unclipped(inputs)).numpy(force=True)

    def expected_once(self, inputs: Tensor) -> np.ndarray:
        return self.model.expected_once(inputs[:, 1:]).numpy(force=True)

    def faults(self, inputs: Tensor) -> dict[str, np.ndarray]:
        return {}


def load_estimator(stored: StoredModel, device: torch.device) -> Estimator:
    """In double precision, so that neither batch nor device can change a rounded figure."""
    if stored.card.get("method") == DEEPCHECK:
        deepcheck = load_deepcheck(stored.folder)
        deepcheck.network.to(device, torch.float64)
        return deepcheck
    model = load_bin_model(stored.folder).to(device, torch.float64)
    return MarkerEstimator(model, database_families(stored.folder / DATABASE))
