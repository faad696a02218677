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
from asmaudit.bins.foreign import contig_reasons
from asmaudit.bins.frameshifts import count_short_genes
from asmaudit.bins.model import TOTALS, BinModel, clip_percentages, load_bin_model
from asmaudit.bins.search import DATABASE, family_lengths
from asmaudit.models import DEEPCHECK, StoredModel

# Of a yeast's genes, 0.1 have a family. Of the training genomes, only Mycoplasma haemofelis falls under this.
FEWEST_HITS = 0.15
USUAL_CODING_DENSITY = 0.88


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

    def short_genes(self, one: Annotated, once: np.ndarray, /) -> tuple[int, int]:
        """How many of a bin's single-copy genes are cut short, and how many were looked at."""

    def suspects(self, one: Annotated, /) -> pd.DataFrame:
        """For each contig with genes, its chance of being `foreign`, and a column for each reason. May be empty."""


@dataclass(frozen=True)
class MarkerEstimator:
    model: BinModel
    families: pd.Index
    family_bases: np.ndarray

    totals = ("barren_bases", *TOTALS)

    @property
    def single_copy(self) -> np.ndarray:
        return self.model.references.single_anywhere.numpy(force=True)

    def inputs(self, statistics: pd.DataFrame, bins: Sequence[Annotated]) -> Tensor:
        inputs = self.model.inputs(bins)
        # The model counts bases of genes, so these are put in its terms.
        barren = statistics["barren_bases"].fillna(0).to_numpy(float) * USUAL_CODING_DENSITY
        return torch.cat([inputs.new_tensor(barren)[:, None], inputs], dim=1)

    def _unclipped(self, inputs: Tensor) -> Tensor:
        """The model sees only genes, so contigs that have hardly any are added to its contamination."""
        completeness, contamination = self.model.forward(self.model.describe(inputs[:, 1:])).unbind(1)
        barren_share = inputs[:, :1] / (inputs[:, 1:2] + 1)
        return torch.stack([completeness, contamination + barren_share * completeness.clamp(0, 100)], dim=1)

    def middle(self, inputs: Tensor) -> Tensor:
        return self._unclipped(inputs)[..., 1]

    def quantiles(self, inputs: Tensor) -> np.ndarray:
        return clip_percentages(self._unclipped(inputs)).numpy(force=True)

    def expected_once(self, inputs: Tensor) -> np.ndarray:
        return self.model.references.expectations(inputs[:, len(self.totals) :])[1].numpy(force=True)

    def faults(self, counts: np.ndarray, genes: np.ndarray) -> dict[str, np.ndarray]:
        return {"too few of its genes are like a bacterium's or archaeon's": counts.sum(axis=1) < FEWEST_HITS * genes}

    def short_genes(self, one: Annotated, once: np.ndarray) -> tuple[int, int]:
        return count_short_genes(one, self.family_bases, once)

    def suspects(self, one: Annotated) -> pd.DataFrame:
        if not len(one[0].codons):
            return pd.DataFrame()
        [signs] = self.model.gene_signs([one])
        chances = self.model.foreignness(signs)
        return contig_reasons(signs, chances).assign(foreign=chances)


def load_estimator(stored: StoredModel, device: torch.device) -> Estimator:
    """In double precision, so that neither batch nor device can change a rounded figure."""
    if stored.card.get("method") == DEEPCHECK:
        deepcheck = load_deepcheck(stored.folder)
        deepcheck.network.to(device, torch.float64)
        return deepcheck
    model = load_bin_model(stored.folder).to(device, torch.float64)
    lengths = family_lengths(stored.folder / DATABASE)
    return MarkerEstimator(model, lengths.index, lengths.to_numpy())
