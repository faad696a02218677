"""Fitting the bin model on bins simulated from gene maps."""

import copy
import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from asmaudit.bins.foreign import contig_features
from asmaudit.bins.model import QUANTILES, BinModel, Perceptron, clip_percentages
from asmaudit.bins.references import References
from asmaudit.errors import AuditError
from asmaudit.training.gene_maps import GeneMaps, looks_whole
from asmaudit.training.labelled_bins import Batch, BinMaker
from asmaudit.training.proteomes import Proteomes

log = logging.getLogger(__name__)

EPOCHS, BATCH, LEARNING_RATE = 30, 256, 4e-3
LINKED_BASES, LINKED_GENES = 10_000, 30
# The share of as many bins again that teach which contigs are foreign, and the contigs taken from each.
CONTIG_BINS, CONTIGS_PER_BIN = 0.25, 24
LEAST_PUBLISHED_COMPLETENESS = 95


class Examples(NamedTuple):
    features: Tensor
    truth: Tensor


def _independence(maps: GeneMaps, counts: np.ndarray, genomes: pd.DataFrame) -> np.ndarray:
    """A weight for each family. Common genes that lie side by side are kept or lost together, so they share a vote."""
    commonness = np.append((counts[genomes.index] > 0).mean(axis=0), 0)
    crowds, seen = np.ones(len(commonness)), np.ones(len(commonness))
    # Some proteomes are not in gene order.
    for genome in genomes.index[genomes["kind"] == "genome"]:
        family, start = maps.family[maps.genes(genome)], maps.start[maps.genes(genome)]
        crowd = np.ones(len(family))
        for step in range(1, LINKED_GENES):
            closeness = np.exp(-np.abs(start[step:] - start[:-step]) / LINKED_BASES)
            crowd[step:] += closeness * commonness[family[:-step]]
            crowd[:-step] += closeness * commonness[family[step:]]
        np.add.at(crowds, family, crowd)
        np.add.at(seen, family, 1)
    return np.asarray(seen / crowds)[:-1]


def contig_examples(model: BinModel, batches: Iterable[Batch], rng: np.random.Generator) -> Examples:
    """Contigs are drawn by their length, since contamination is counted in bases."""
    features, labels = [], []
    for batch in batches:
        hidden = batch.hidden.to(model.interval_scale.device)
        for signs, is_foreign in zip(model.gene_signs(batch.bins, hidden), batch.is_foreign, strict=True):
            if len(signs.contents.codons) > 1:
                bases = np.bincount(signs.contents.contig, signs.contents.length)
                drawn = rng.choice(len(bases), CONTIGS_PER_BIN, p=bases / bases.sum())
                features.append(contig_features(signs)[drawn])
                labels.append(is_foreign[drawn])
    if not features:
        raise AuditError("the train and validation splits each need a genome with DNA, and one has only proteomes")
    return Examples(*(torch.tensor(np.concatenate(own)).to(model.interval_scale) for own in (features, labels)))


def bin_examples(model: BinModel, batches: Iterable[Batch]) -> Examples:
    features, truth = [], []
    for batch in batches:
        hidden = batch.hidden.to(model.interval_scale.device)
        features.append(model.describe(model.inputs(batch.bins, hidden), hidden))
        truth.append(batch.truth)
    return Examples(torch.cat(features), torch.tensor(np.concatenate(truth)).to(model.interval_scale))


def pinball_loss(quantiles: Tensor, truth: Tensor) -> Tensor:
    shortfall = truth[..., None] - quantiles
    levels = quantiles.new_tensor(QUANTILES)
    # A point of error matters less in a wreck than in a bin that someone will publish.
    importance = 1 / (1 + truth[:, 1, None, None] / 40)
    return (importance * torch.maximum(levels * shortfall, (levels - 1) * shortfall)).mean()


def optimise(
    network: Perceptron,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    training: Examples,
    validation: Examples,
    is_new: bool,
) -> None:
    """Keep the epoch that does best on other families: fresh bins of the same genomes would hide overfitting."""
    if is_new:
        network.scale_to(training.features)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = EPOCHS * -(-len(training.truth) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE * (1 if is_new else 0.05), total_steps=steps
    )

    @torch.no_grad()
    def checked() -> tuple[float, dict[str, Tensor]]:
        return float(loss_of(*validation)), copy.deepcopy(network.state_dict())

    best = checked()
    for _ in range(EPOCHS):
        for rows in torch.split(torch.randperm(len(training.truth)), BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(loss_of(training.features[rows], training.truth[rows]))
            optimiser.step()
            schedule.step()
        best = min(best, checked(), key=lambda check: check[0])
    log.info("Validation loss %.4f", best[0])
    network.load_state_dict(best[1])


@torch.no_grad()
def calibrate_intervals(model: BinModel, validation: Examples) -> None:
    """Widen each interval until it holds the truth as often as it claims, on families that were not trained on."""
    model.interval_scale.fill_(0.5)
    for _ in range(200):
        low, _, high = clip_percentages(model(validation.features)).unbind(2)
        held = ((low <= validation.truth) & (validation.truth <= high)).float().mean(0)
        model.interval_scale[held < QUANTILES[2] - QUANTILES[0]] *= 1.02


def prepare_fit(
    maps: GeneMaps, proteomes: Proteomes, genomes: pd.DataFrame, earlier: References | None
) -> tuple[References, BinMaker, BinMaker]:
    """The references, and makers of training and validation bins. `genomes` has a row for each of `maps`."""
    genomes, counts = genomes.reset_index(), maps.counts()
    isolates = genomes[genomes["status"] != "MAG"]
    whole = isolates[looks_whole(counts[isolates.index], isolates)]
    train, validation = (whole[whole["split"] == split] for split in ("train", "validation"))
    if train.empty or validation.empty:
        raise AuditError("the train and validation splits each need a genome that looks whole, and one has none")
    log.info("%d of %d isolates look whole", len(whole), len(isolates))
    published = pd.to_numeric(genomes["published_completeness"], errors="coerce")
    known = pd.concat([train.drop_duplicates("species_cluster"), genomes[published >= LEAST_PUBLISHED_COMPLETENESS]])
    coding_bases = np.add.reduceat(maps.end - maps.start, maps.first_gene[:-1])
    references = References(
        torch.tensor(counts[known.index].clip(max=2), dtype=torch.uint8),
        torch.tensor(np.log(coding_bases[known.index]), dtype=torch.float32),
        torch.tensor(_independence(maps, counts, train), dtype=torch.float32),
    )
    if earlier:
        rows = (torch.cat([getattr(own, name) for own in (references, earlier)]) for name in ("counts", "log_size"))
        references = References(next(rows), next(rows), earlier.independence)
        # The earlier genomes' taxa are not known here, so they are never hidden.
        known = known.reset_index(drop=True).reindex(range(len(references.counts)))
    makers = (BinMaker(maps, proteomes, own, known, references.essential.numpy()) for own in (train, validation))
    return references, next(makers), next(makers)


def fit_bin_model(
    maps: GeneMaps,
    proteomes: Proteomes,
    genomes: pd.DataFrame,
    start: BinModel | None,
    bins: int,
    seed: int,
    device: torch.device,
) -> tuple[BinModel, pd.DataFrame]:
    """Returns the model, and the genomes that its bins were cut from. `start` gains references and is tuned."""
    torch.manual_seed(seed)
    references, *makers = prepare_fit(maps, proteomes, genomes, start.references if start else None)
    model, rng = start or BinModel(references), np.random.default_rng(seed)
    model.references = references
    model.to(device)
    sizes = list(zip(makers, (bins, max(bins // 12, 100)), strict=True))

    def contig_loss(features: Tensor, labels: Tensor) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(model.contig_network(features)[:, 0], labels)

    log.info("Fitting the contig network")
    training, validation = (
        contig_examples(model, maker.batches(int(CONTIG_BINS * size), rng), rng) for maker, size in sizes
    )
    optimise(model.contig_network, contig_loss, training, validation, not start)
    log.info("Fitting the bin network")
    training, validation = (bin_examples(model, maker.batches(size, rng)) for maker, size in sizes)
    optimise(
        model.network, lambda features, truth: pinball_loss(model(features), truth), training, validation, not start
    )
    calibrate_intervals(model, validation)
    return model, pd.concat(maker.genomes for maker in makers)
