"""What the reference genomes most like a bin say of its own genome: which families it holds, and how large it is."""

import torch
from torch import Tensor, nn

MOST_COPIES = 6
# From the few nearest genomes to a broad lineage.
TEMPERATURES = (0.015, 0.04, 0.1)
STRICTNESSES = 3
NEIGHBOURS, REGRESSED_FAMILIES = 32, 2000
# How far a genome may lean towards one neighbour or another in its families.
FREEDOMS = (0.3, 3.0)
LIKENESS_FEATURES = 3 + len(TEMPERATURES) * (4 + 3 * STRICTNESSES) + 2 * len(FREEDOMS) + 2 * STRICTNESSES + 2
# The place among those of the first estimate of how much of its genome a bin holds.
HELD_SHARE = 3
SMALLEST_SHARE = 0.14
_TINY = 1e-6


def _ratio(top: Tensor, bottom: Tensor, weights: Tensor) -> Tensor:
    return (top * weights).sum(1) / (bottom * weights).sum(1).clamp(min=_TINY)


def _weights(likeness: Tensor, temperature: float) -> Tensor:
    return torch.softmax(((likeness - 1) / temperature).clamp(min=-25), dim=1)


class References(nn.Module):
    """`counts` is genomes by families. `independence` is less for families that lie side by side.

    `essential` is the share of the smallest genomes that have kept a family.
    """

    counts: Tensor
    log_size: Tensor
    independence: Tensor
    present: Tensor
    single: Tensor
    single_anywhere: Tensor
    norms: Tensor
    essential: Tensor

    def __init__(self, counts: Tensor, log_size: Tensor, independence: Tensor) -> None:
        super().__init__()
        for name, stored in {"counts": counts, "log_size": log_size, "independence": independence}.items():
            self.register_buffer(name, stored)
        present, single = (counts > 0).float(), (counts == 1).float()
        shares = {"present": present, "single": single, "single_anywhere": single.mean(0)}
        is_small = log_size <= log_size.quantile(SMALLEST_SHARE)
        shares["essential"] = present[is_small].mean(0)
        for name, derived in (shares | {"norms": present.sum(1).sqrt()}).items():
            self.register_buffer(name, derived, persistent=False)

    def _likeness(self, present: Tensor, hidden: Tensor | None) -> tuple[Tensor, Tensor]:
        """A cosine on presence, which ranks the references the same however incomplete the bin is, and its best."""
        likeness = present @ self.present.T / self.norms
        likeness = likeness if hidden is None else likeness.masked_fill(hidden, 0)
        nearest = likeness.amax(1, keepdim=True).clamp(min=_TINY)
        return likeness / nearest, nearest[:, 0]

    def expectations(self, counts: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """For each bin and family, the chances that its genome holds it, and that it does so exactly once."""
        weights = _weights(self._likeness(counts.clamp(max=1), hidden)[0], TEMPERATURES[1])
        return weights @ self.present, weights @ self.single

    def _regressed(self, present: Tensor, likeness: Tensor, log_size: Tensor) -> list[Tensor]:
        """Generalised least squares: the bin as a share of a genome that is a blend of its neighbours."""
        closest, chosen = likeness.topk(min(NEIGHBOURS, likeness.shape[1]), dim=1)
        weights = _weights(closest, TEMPERATURES[-1])
        expected = nn.functional.embedding_bag(chosen, self.present, per_sample_weights=weights, mode="sum")
        expected, families = expected.topk(min(REGRESSED_FAMILIES, present.shape[1]), dim=1, sorted=False)
        neighbours = (
            self.counts[chosen].gather(2, families[:, None].expand(-1, chosen.shape[1], -1)).clamp(max=1).to(present)
        )
        weighted = neighbours * (self.independence[families] * expected**2 / (1.15 - expected))[:, None]
        gram, fit = weighted @ neighbours.mT, weighted @ present.gather(1, families)[..., None]
        # The blend's prior: any multiple of `weights`, plus leanings that sum to nothing.
        mean, leaning = weights[..., None] * weights[:, None], torch.diag_embed(weights)
        identity, features = torch.eye(weights.shape[1]).to(weights), []
        for freedom in FREEDOMS:
            prior = 100 * mean + freedom / 10 * (leaning - mean)
            blend = torch.linalg.solve(prior @ gram + identity, prior @ fit)[..., 0]
            share = blend.sum(1).clamp(min=0.01)
            features += [
                share.clamp(max=2),
                (log_size - (blend * self.log_size[chosen]).sum(1) / share).clamp(max=1.4).exp(),
            ]
        return features

    def _stricter(self, chance: Tensor) -> list[Tensor]:
        """Weights for the families from their `chance` to the powers 1, 4 and 16."""
        # The floor keeps the powers clear of denormal numbers, which are many times slower.
        fourth = chance.clamp(min=0.02).square().square()
        return [self.independence * power for power in (chance, fourth, fourth.square().square())]

    def describe(self, counts: Tensor, coding_bases: Tensor, hidden: Tensor | None = None) -> Tensor:
        """LIKENESS_FEATURES from bins' family counts. Training hides each bin's relatives among the references."""
        present, extra = counts.clamp(max=1), (counts.clamp(max=MOST_COPIES) - 1).clamp(min=0)
        log_size, found = coding_bases.clamp(min=1).log(), present.sum(1).clamp(min=1)
        likeness, nearest = self._likeness(present, hidden)
        features = [nearest / found.sqrt(), found.log(), log_size, *self._regressed(present, likeness, log_size)]
        for temperature in TEMPERATURES:
            weights = _weights(likeness, temperature)
            expected, single, expected_size = weights @ self.present, weights @ self.single, weights @ self.log_size
            features += [
                (log_size - expected_size).exp().clamp(max=4),
                (weights @ self.log_size**2 - expected_size**2).clamp(min=_TINY).sqrt(),
                (weights**2).sum(1),
                (present * (1 - expected).square().square().square()).sum(1) / found,
            ]
            for sure, sure_single in zip(self._stricter(expected), self._stricter(single), strict=True):
                features += [_ratio(present, expected, sure), sure.sum(1).log1p(), _ratio(extra, single, sure_single)]
        # A reduced genome lacks much of what its relatives have, but not these. An incomplete bin lacks both alike.
        for sure in self._stricter(expected * self.essential.sqrt()):
            features += [_ratio(present, expected, sure), sure.sum(1).log1p()]
        for rest in (expected * (1 - self.essential) ** 4, expected.square().square() * (1 - self.essential) ** 4):
            features.append(_ratio(present, expected, rest))
        return torch.stack(features, dim=1)
