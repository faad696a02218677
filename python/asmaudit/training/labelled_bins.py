"""Simulated bins as the bin model would meet them, made from gene maps with no gene calling or search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from asmaudit.bins.contents import Annotated, group_by_contig, sketch_proteins
from asmaudit.bins.search import MIN_SUBJECT_COVER
from asmaudit.training.corpus import lineage_weights
from asmaudit.training.gene_maps import GeneMaps
from asmaudit.training.proteomes import Proteomes
from asmaudit.training.simulated_bins import BinDrawer, Part, SimulatedBin, Source

# A training bin is described with its relatives hidden down to one of these ranks, as a user's bin is new.
HIDDEN_RANKS = {"species_cluster": 0.08, "genus": 0.17, "family": 0.4, "order": 0.2, "class": 0.07, "phylum": 0.08}
GIVEN_AS_PROTEINS = 0.05
# Few reduced genomes are finished, so this share of bins are cut from made-up ones.
REDUCED_SHARE = 0.07
# Few species come with a second strain, so this share of second copies are made to look like one.
COPIES_AS_STRAINS = 0.6
BATCH = 32


@dataclass(frozen=True)
class Batch:
    """`is_foreign` is by contig, `truth` has completeness and contamination, and `hidden` is bins by references."""

    bins: list[Annotated]
    is_foreign: list[np.ndarray]
    truth: np.ndarray
    hidden: Tensor


def _mutated(sketches: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As another strain's proteins would have them. One change alters the first sketch, and seldom the others."""
    distance = rng.uniform(0.02, 0.7)
    is_changed = rng.random(sketches.shape) < distance
    is_changed[:, 0] = rng.random(len(sketches)) > (1 - distance) ** 10
    return np.where(is_changed, rng.integers(2**32, size=sketches.shape, dtype=np.uint32), sketches)


class BinMaker:
    """`genomes` and `references` are indexed by position in `maps`. Bins are made of `genomes` alone."""

    def __init__(
        self,
        maps: GeneMaps,
        proteomes: Proteomes,
        genomes: pd.DataFrame,
        references: pd.DataFrame,
        essential: np.ndarray,
    ) -> None:
        self.maps, self.genomes, self.essential = maps, genomes, essential
        compositions = [proteomes.composition(name) or (None, None) for name in genomes["id"]]
        self.codons, tiles = zip(*compositions, strict=True)
        self.sketches = [sketch_proteins(list(proteomes.genes(name)["protein"])) for name in genomes["id"]]
        self.drawer = BinDrawer(genomes, [maps.length(genome) for genome in genomes.index], tiles)
        kin = ((genomes[rank].to_numpy(str)[:, None] == references[rank].to_numpy(str)) for rank in HIDDEN_RANKS)
        self.is_kin = np.logical_or.accumulate(list(kin))

    def _kept_in_reduction(self, loss: float, rng: np.random.Generator) -> Callable[[int], np.ndarray]:
        """For any genome, the genes left by one made-up reduction, in which the least essential families go first."""
        keeps_family = rng.random(len(self.essential)) >= loss * (1 - self.essential) ** 2

        def kept(genome: int) -> np.ndarray:
            family = self.maps.family[self.maps.genes(self.genomes.index[genome])]
            # A sketch is as good as a lot, and equal proteins draw the same one.
            return np.where(family >= 0, keeps_family[family], self.sketches[genome][:, 0] >= 0.9 * loss * 2**32)

        return kept

    def _genes(self, part: Part, exists: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The genes that have their middle in a part: their numbers, contigs, bases held and families."""
        genes = self.maps.genes(self.genomes.index[part.genome])
        start, end, family = self.maps.start[genes], self.maps.end[genes], self.maps.family[genes]
        middle = (start + end) // 2
        contig = np.searchsorted(part.starts, middle, side="right") - 1
        kept = np.flatnonzero(exists & (middle < np.append(part.ends, 0)[contig]))
        start, end, contig = start[kept], end[kept], contig[kept]
        held = np.minimum(end, part.ends[contig]) - np.maximum(start, part.starts[contig])
        return kept, contig, held, np.where(held >= (end - start) * MIN_SUBJECT_COVER / 100, family[kept], -1)

    def label(
        self, simulated: SimulatedBin, rng: np.random.Generator, is_reduced: bool = False
    ) -> tuple[Annotated, np.ndarray, tuple[float, float]]:
        """A bin, which of its contigs are from another genus, and its truth."""
        parts, kept = simulated.parts, self._kept_in_reduction(rng.uniform(0.3, 1) * is_reduced, rng)
        host = parts[0].genome
        numbers, contigs, lengths, families = zip(
            *(self._genes(part, kept(part.genome)) for part in parts), strict=True
        )

        def gathered(by_genome: Sequence[np.ndarray]) -> np.ndarray:
            return np.concatenate([by_genome[part.genome][own] for part, own in zip(parts, numbers, strict=True)])

        contig = np.concatenate([own + (number << 24) for number, own in enumerate(contigs)])
        codons = None if rng.random() < GIVEN_AS_PROTEINS or self.codons[host] is None else gathered(self.codons)
        sketches = gathered(self.sketches)
        if rng.random() < COPIES_AS_STRAINS:
            is_copy = np.array([part.source == Source.COPIES for part in parts])[contig >> 24]
            sketches[is_copy] = _mutated(sketches[is_copy], rng)
        contents = group_by_contig(contig, np.concatenate(lengths), sketches, codons)
        is_foreign = np.array([part.source in (Source.PHYLUM, Source.DISTANT) for part in parts])
        truth = simulated.completeness, simulated.contamination
        if is_reduced:
            genes = self.maps.genes(self.genomes.index[host])
            sizes = self.maps.end[genes] - self.maps.start[genes]
            whole = max(sizes @ kept(host), 1) / 100
            truth = sizes[numbers[0]].sum() / whole, sum(own.sum() for own in lengths[1:]) / whole
        return (contents, np.concatenate(families).astype(int)), is_foreign[np.unique(contig) >> 24], truth

    def batches(self, count: int, rng: np.random.Generator) -> Iterator[Batch]:
        # Users' bins have DNA, so genomes that have it count double.
        odds = lineage_weights(self.genomes["family"].to_numpy()) * np.where(self.genomes["kind"] == "genome", 2, 1)
        for hosts in batched(rng.choice(len(odds), count, p=odds / odds.sum()), BATCH, strict=False):
            made = (
                self.label(self.drawer.draw_for_training(host, rng), rng, rng.random() < REDUCED_SHARE)
                for host in hosts
            )
            bins, is_foreign, truth = zip(*made, strict=True)
            ranks = rng.choice(len(HIDDEN_RANKS), len(hosts), p=list(HIDDEN_RANKS.values()))
            yield Batch(list(bins), list(is_foreign), np.array(truth), torch.from_numpy(self.is_kin[ranks, hosts]))
