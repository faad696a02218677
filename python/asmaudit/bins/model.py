"""The bin model. One small network says which contigs are foreign. Another reads how the rest compares with the
reference genomes, and how much of the bin is there twice, and gives quantiles of completeness and contamination."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from asmaudit.bins.contents import Annotated, count_families
from asmaudit.bins.foreign import CONTIG_FEATURES, REPETITION, GeneSigns, contig_features
from asmaudit.bins.references import HELD_SHARE, LIKENESS_FEATURES, References

WEIGHTS = "weights.safetensors.gz"
QUANTILES = (0.05, 0.5, 0.95)
TOTALS = ("own_bases", "foreign_bases", "surely_foreign_bases", "doubtful_bases", "contig_count", *REPETITION)
FEATURES = LIKENESS_FEATURES + 2 * (len(TOTALS) - 2) + 1


class Perceptron(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("spread", torch.ones(inputs))
        self.layers = nn.Sequential(
            nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, outputs)
        )

    def scale_to(self, rows: Tensor) -> None:
        self.mean, self.spread = rows.mean(0), rows.std(0).clamp(min=1e-3)

    def forward(self, rows: Tensor) -> Tensor:
        outputs: Tensor = self.layers((rows - self.mean) / self.spread)
        return outputs


class BinModel(nn.Module):
    interval_scale: Tensor

    def __init__(self, references: References) -> None:
        super().__init__()
        self.references = references
        self.contig_network, self.network = Perceptron(CONTIG_FEATURES, 64, 1), Perceptron(FEATURES, 64, 6)
        self.register_buffer("interval_scale", torch.ones(2, 1))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.interval_scale)

    def gene_signs(self, bins: Sequence[Annotated], hidden: Tensor | None = None) -> list[GeneSigns]:
        counts = np.array([count_families(family, len(self.references.independence)) for _, family in bins])
        expected, single = (
            chance.numpy(force=True) for chance in self.references.expectations(self._tensor(counts), hidden)
        )
        anywhere = self.references.single_anywhere.numpy(force=True)
        return [GeneSigns(*one, held, once, anywhere) for one, held, once in zip(bins, expected, single, strict=True)]

    def foreignness(self, signs: GeneSigns) -> np.ndarray:
        """Each contig's chance of being from another genus than the dominant genome. Bare proteins get none."""
        if len(signs.contents.codons) < 2:
            return np.zeros(signs.contents.contig.max(initial=-1) + 1)
        logits: Tensor = self.contig_network(self._tensor(contig_features(signs)))
        return logits.sigmoid()[:, 0].numpy(force=True)

    @torch.no_grad()
    def inputs(self, bins: Sequence[Annotated], hidden: Tensor | None = None) -> Tensor:
        """For each bin, TOTALS and its family counts. A gene counts as far as its contig is not foreign."""
        rows = []
        for (contents, family), signs in zip(bins, self.gene_signs(bins, hidden), strict=True):
            foreign, length = self.foreignness(signs)[contents.contig], contents.length
            shares = np.array([1 - foreign, foreign, foreign > 0.5, foreign * (1 - foreign)])
            bases = np.bincount(contents.contig, length)
            # As many equal contigs as would leave the same to chance.
            contigs = bases.sum() ** 2 / (bases @ bases) if len(contents.codons) else 0
            counts = count_families(family, len(self.references.independence), 1 - foreign)
            rows.append(np.concatenate([shares @ length, [contigs], signs.repetition(), counts]))
        return self._tensor(np.array(rows))

    def describe(self, inputs: Tensor, hidden: Tensor | None = None) -> Tensor:
        totals = dict(zip(TOTALS, inputs[:, : len(TOTALS)].T, strict=True))
        own, contigs = totals.pop("own_bases") + 1, totals.pop("contig_count")
        likeness = self.references.describe(inputs[:, len(TOTALS) :], own, hidden)
        single = totals["single_copy_genes"] - totals["doubled_single_copy"]
        wholes = dict.fromkeys(totals, own) | {
            **dict.fromkeys(("doubled_single_copy", "equal_single_copy", "alike_single_copy"), single),
            "doubled_universal": totals["universal_genes"] - totals["doubled_universal"],
        }
        shares = torch.stack([total / (wholes[name] + 1) for name, total in totals.items()], dim=1)
        # The truth is a share of the whole genome, of which the bin holds about this much.
        held = likeness[:, HELD_SHARE, None].clamp(max=1)
        return torch.cat(
            [likeness, (30 * shares).asinh(), (30 * shares * held).asinh(), contigs[:, None].log1p()], dim=1
        )

    def forward(self, features: Tensor) -> Tensor:
        """Percentages shaped (bin, completeness or contamination, quantile), in order but not yet clipped."""
        raw = self.network(features).view(-1, 2, 3)
        reach = 0.2 * self.interval_scale * nn.functional.softplus(raw[..., ::2])
        middle = raw[..., 1:2]
        completeness, contamination = torch.cat([middle - reach[..., :1], middle, middle + reach[..., 1:]], 2).unbind(1)
        # Contamination runs from a fraction of a point to hundreds, and its errors grow with it.
        return torch.stack([60 + 20 * completeness, 4 * contamination.clamp(max=6).sinh()], dim=1)

    def save(self, folder: Path) -> None:
        state = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        (folder / WEIGHTS).write_bytes(gzip.compress(save(state), mtime=0))


def clip_percentages(quantiles: Tensor) -> Tensor:
    """Completeness stops at 100; contamination does not."""
    return quantiles.clamp(min=0).minimum(quantiles.new_tensor([[100], [torch.inf]]))


def load_bin_model(folder: Path) -> BinModel:
    state = load(gzip.decompress((folder / WEIGHTS).read_bytes()))
    model = BinModel(References(*(state[f"references.{name}"] for name in ("counts", "log_size", "independence"))))
    model.load_state_dict(state)
    return model.eval()
