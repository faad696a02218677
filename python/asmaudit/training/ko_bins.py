"""Bins for DeepCheck, drawn on the device that trains it. Contamination is second copies, as in the paper."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asmaudit.bins.search import KO_COVER
from asmaudit.training.ko_genomes import RANDOM_TEST, KoGenomes

LEAST_COMPLETE, MOST_CONTAMINATED = 0.05, 0.35
TEST_FRAGMENT = 20_000
# Proteins differ in composition, so a bin's residues vary by more than as many single draws would.
RESIDUE_SPREAD = 2.0
MOST_LOST, MOST_MISSED, MOST_DRIFT = 0.5, 0.3, 0.1


class Plan(NamedTuple):
    """For each bin. A `fragment` of 0 bases stands for proteins that are drawn one by one."""

    genome: np.ndarray
    completeness: np.ndarray
    contamination: np.ndarray
    fragment: np.ndarray


def plan_tests(genomes: np.ndarray, rng: np.random.Generator) -> Plan:
    """The paper's test bins. A bin has no more second copies than first ones."""
    completeness = rng.integers(1, 21, len(genomes)) * LEAST_COMPLETE
    contamination = rng.uniform(0, completeness.clip(max=MOST_CONTAMINATED))
    return Plan(genomes, completeness, contamination, np.full(len(genomes), TEST_FRAGMENT))


def plan_training(genomes: np.ndarray, rng: np.random.Generator) -> Plan:
    """Half lose their proteins one by one, and half in runs. Users' bins are often whole or clean, so ours are too."""
    count = len(genomes)
    completeness = rng.uniform(LEAST_COMPLETE / 2, 1.07, count).clip(max=1)
    contamination = rng.uniform(-0.15, 1.1, count).clip(min=0) * completeness.clip(max=MOST_CONTAMINATED)
    fragment = np.exp(rng.uniform(np.log(3000), np.log(100_000), count)).astype(int) * (rng.random(count) < 0.5)
    return Plan(genomes, completeness, contamination, fragment)


class BinSampler:
    """With `dispensable`, a share for each KO, every bin is of a new genome: a relative that has lost some genes.

    A network that met the same few thousand genomes again and again would learn their sizes by heart.
    """

    def __init__(
        self, genomes: KoGenomes, device: torch.device, seed: int, dispensable: np.ndarray | None = None
    ) -> None:
        maps = genomes.maps
        # Column 0 is for the genes that have no KO.
        self.dispensable = None if dispensable is None else torch.tensor([1, *dispensable], device=device).float()
        self.first_gene, self.kos = maps.first_gene, len(maps.families)
        self.start, self.end, self.family = (
            torch.tensor(genes, device=device) for genes in (maps.start, maps.end, maps.family)
        )
        self.composition = torch.tensor(genomes.composition, dtype=torch.float, device=device)
        self.generator = torch.Generator(device).manual_seed(seed)

    def _uniform(self, count: int) -> Tensor:
        return torch.rand(count, generator=self.generator, device=self.start.device)

    def _relatives(self, owner: Tensor, column: Tensor, bins: int) -> tuple[Tensor, Tensor]:
        """Which genes each bin's genome has kept, and their columns, since the search misses some of a new one's."""
        if self.dispensable is None:
            return torch.ones_like(owner, dtype=torch.bool), column
        lost, missed = (most * self._uniform(bins)[owner] ** 2 for most in (MOST_LOST, MOST_MISSED))
        lot, dispensable = self._uniform(len(owner)), self.dispensable[column]
        return lot >= lost * dispensable, torch.where(1 - lot < missed * (0.1 + dispensable), 0, column)

    def draw(self, plan: Plan) -> tuple[Tensor, Tensor]:
        """The network's input, and the true percentages, which are shares of the genome's residues."""
        device, bins, sizes = self.start.device, len(plan.genome), np.diff(self.first_gene)[plan.genome]
        first, genes, genome, completeness, contamination, fragment = (
            torch.as_tensor(column).to(device, non_blocking=True)
            for column in (self.first_gene[plan.genome] - np.cumsum(sizes) + sizes, sizes, *plan)
        )
        owner = torch.repeat_interleave(genes, output_size=int(sizes.sum()))
        gene = torch.arange(len(owner), device=device) + first[owner]
        start, length, size = self.start[gene], self.end[gene] - self.start[gene], fragment[owner].clamp(min=1)
        middle = start + length // 2 + (self._uniform(bins) * fragment).long()[owner]
        piece = (owner << 32) + middle // size
        lot = self._uniform(len(owner) + 1)[(piece != piece.roll(1)).cumsum(0)]
        exists, column = self._relatives(owner, self.family[gene].long() + 1, bins)
        is_kept, is_doubled = exists & (lot < completeness[owner]), exists & (lot < contamination[owner])
        copies = is_kept.float() + is_doubled

        past_middle = middle % size
        overhang = (length // 2 - torch.minimum(past_middle, size - past_middle)).clamp(min=0) * (size > 1)
        is_cut = overhang > (1 - KO_COVER / 100) * length
        cell = owner * (self.kos + 1) + torch.where(is_cut, 0, column)
        kos = torch.zeros(bins * (self.kos + 1), device=device).index_add_(0, cell, copies).view(bins, -1)[:, 1:]
        whole, kept, doubled, proteins = (
            torch.segment_reduce(values.float(), "sum", lengths=genes, unsafe=True)
            for values in (length * exists, length * is_kept, length * is_doubled, copies * (1 + is_cut))
        )
        total = (kept + doubled)[:, None] / 3
        residues = total * self.composition[genome]
        if self.dispensable is not None:
            residues *= 1 + MOST_DRIFT * (2 * self._uniform(residues.numel()).view_as(residues) - 1)
        residues = torch.normal(residues, RESIDUE_SPREAD * residues.sqrt(), generator=self.generator).clamp(min=0)
        counts = torch.cat([residues, total, proteins[:, None], kos], dim=1)
        return counts, 100 * torch.stack([kept, doubled], dim=1) / whole[:, None]


class LabelledBins(NamedTuple):
    counts: Tensor
    truth: np.ndarray
    families: np.ndarray


def draw_tests(genomes: KoGenomes, split: str, count: int) -> LabelledBins:
    """Families count equally, except among the genomes that were held out at random, where genomes do.

    They are drawn on the CPU, whose random numbers are the same on every machine.
    """
    members = genomes.table.reset_index(drop=True).query("split == @split")
    weights = None if split == RANDOM_TEST else 1 / members.groupby("family")["family"].transform("size")
    drawn = members.sample(count, replace=True, weights=weights, random_state=0)
    rng, sampler = np.random.default_rng(0), BinSampler(genomes, torch.device("cpu"), 0)
    batches = np.array_split(drawn.index.to_numpy(copy=True), count // 256 + 1)
    counts, truth = map(torch.cat, zip(*(sampler.draw(plan_tests(batch, rng)) for batch in batches), strict=True))
    return LabelledBins(counts, truth.numpy(force=True), drawn["family"].to_numpy())
