"""The bin model. Markers are weighted by how reliable they are in the reference genomes most like the bin;
a small network turns several such estimates into quantiles of completeness and contamination."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

WEIGHTS = "weights.safetensors"
QUANTILES = (0.05, 0.5, 0.95)
MOST_COPIES = 6
# From the few nearest genomes to a broad lineage, and from all its families to only its surest.
TEMPERATURES = (0.01, 0.03, 0.08)
STRICTNESS = (1, 4, 16)
FEATURES = 3 + len(TEMPERATURES) * (4 + 4 * len(STRICTNESS))
WIDTH = 96


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum(1) / weights.sum(1).clamp(min=1e-9)


class BinModel(nn.Module):
    reference_counts: Tensor
    reference_log_size: Tensor
    independence: Tensor
    feature_mean: Tensor
    feature_spread: Tensor
    interval_scale: Tensor

    def __init__(self, reference_counts: Tensor, reference_log_size: Tensor, independence: Tensor) -> None:
        super().__init__()
        self.register_buffer("reference_counts", reference_counts)
        self.register_buffer("reference_log_size", reference_log_size)
        self.register_buffer("independence", independence)
        self.register_buffer("feature_mean", torch.zeros(FEATURES))
        self.register_buffer("feature_spread", torch.ones(FEATURES))
        self.register_buffer("interval_scale", torch.ones(2, 1))
        self.network = nn.Sequential(
            nn.Linear(FEATURES, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU(), nn.Linear(WIDTH, 6)
        )

    def _likeness(self, present: Tensor) -> Tensor:
        """A cosine on presence, which ranks the references the same however incomplete the bin is."""
        reference_present = self.reference_counts.clamp(max=1).to(present.dtype)
        return present @ reference_present.T / reference_present.sum(1).sqrt()

    def expected_once(self, counts: Tensor) -> Tensor:
        """For each bin and family, the share of the bin's nearer references that hold it exactly once."""
        likeness = self._likeness(counts.clamp(max=1))
        weights = torch.softmax(likeness / likeness.amax(1, keepdim=True).clamp(min=1e-9) / TEMPERATURES[1], dim=1)
        return weights @ (self.reference_counts == 1).to(weights.dtype)

    def describe(self, counts: Tensor, coding_bases: Tensor, hidden: Tensor | None = None) -> Tensor:
        """Features from bins' marker counts. Training hides each bin's relatives among the references."""
        dtype = self.feature_mean.dtype
        references = self.reference_counts.clamp(max=MOST_COPIES).to(dtype)
        counts = counts.clamp(max=MOST_COPIES).to(dtype)
        present, extra = counts.clamp(max=1), (counts - 1).clamp(min=0)
        reference_present = references.clamp(max=1)
        log_size = coding_bases.to(dtype).clamp(min=1).log()

        likeness = self._likeness(present)
        if hidden is not None:
            likeness = likeness.masked_fill(hidden, 0)
        nearest = likeness.amax(1, keepdim=True).clamp(min=1e-9)
        found = present.sum(1).clamp(min=1)
        features = [nearest[:, 0] / found.sqrt(), found.log(), log_size]
        for temperature in TEMPERATURES:
            weights = torch.softmax(likeness / nearest / temperature, dim=1)
            expected = weights @ reference_present
            single = weights @ (references == 1).to(dtype)
            expected_extra = weights @ (references - reference_present)
            expected_size = weights @ self.reference_log_size
            features += [
                (log_size - expected_size).exp().clamp(max=4),
                (weights @ self.reference_log_size**2 - expected_size**2).clamp(min=0).sqrt(),
                (weights**2).sum(1),
                (present * (1 - expected) ** 8).sum(1) / expected.sum(1),
            ]
            for power in STRICTNESS:
                sure, sure_single = self.independence * expected**power, self.independence * single**power
                features += [
                    _weighted_mean(present, sure) / _weighted_mean(expected, sure).clamp(min=1e-9),
                    _weighted_mean(extra, sure_single),
                    _weighted_mean(extra.clamp(max=1), sure_single),
                    _weighted_mean(expected_extra, sure_single),
                ]
        return torch.stack(features, dim=1)

    def forward(self, features: Tensor) -> Tensor:
        """Percentages shaped (bin, completeness or contamination, quantile), in order but not yet clipped."""
        raw = self.network((features - self.feature_mean) / self.feature_spread).view(-1, 2, 3)
        middle = 20 * raw[..., 1:2] + raw.new_tensor([[60], [10]])
        reach = 5 * self.interval_scale * nn.functional.softplus(raw[..., ::2])
        return torch.cat([middle - reach[..., :1], middle, middle + reach[..., 1:]], dim=2)

    def save(self, folder: Path) -> None:
        save_file({name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}, folder / WEIGHTS)


def clip_percentages(quantiles: Tensor) -> Tensor:
    """Completeness stops at 100; contamination does not."""
    return quantiles.clamp(min=0).minimum(quantiles.new_tensor([[100], [torch.inf]]))


def load_bin_model(folder: Path) -> BinModel:
    state = load_file(folder / WEIGHTS)
    model = BinModel(state["reference_counts"], state["reference_log_size"], state["independence"])
    model.load_state_dict(state)
    return model.eval()
