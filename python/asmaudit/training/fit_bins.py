"""Fitting the bin model on bins simulated from gene maps."""

import copy
import logging
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from asmaudit.bins.model import QUANTILES, BinModel, clip_percentages
from asmaudit.bins.search import MIN_SUBJECT_COVER
from asmaudit.errors import AuditError
from asmaudit.training.corpus import lineage_weights
from asmaudit.training.gene_maps import GeneMaps, looks_whole
from asmaudit.training.simulated_bins import Part, draw_bin

log = logging.getLogger(__name__)

# A training bin is described with its relatives hidden down to one of these ranks, as a user's bin is new.
HIDDEN_RANKS = {"species_cluster": 0.1, "genus": 0.15, "family": 0.45, "order": 0.2, "class": 0.05, "phylum": 0.05}
EPOCHS = 24
BATCH = 512
DESCRIBE_BATCH = 4096
LINKED_BASES = 10_000


class Examples(NamedTuple):
    features: Tensor
    truth: Tensor


def _contents(maps: GeneMaps, part: Part) -> tuple[np.ndarray, int]:
    """The marker counts and coding bases that gene calling and the search would find in these contigs."""
    genes = maps.genes(part.genome)
    start, end, family = maps.start[genes], maps.end[genes], maps.family[genes]
    if not len(part.starts):
        return np.zeros(len(maps.families), np.int64), 0
    # A gene that is mostly within a contig has its middle there.
    contig = np.maximum(np.searchsorted(part.starts, (start + end) // 2, side="right") - 1, 0)
    held = np.maximum(np.minimum(end, part.ends[contig]) - np.maximum(start, part.starts[contig]), 0)
    is_found = (family >= 0) & (held >= (end - start) * MIN_SUBJECT_COVER / 100)
    return np.bincount(family[is_found], minlength=len(maps.families)), int(held.sum())


def _independence(maps: GeneMaps, counts: np.ndarray, genomes: pd.DataFrame) -> np.ndarray:
    """A weight for each family. Neighbouring markers are kept or lost together, so they share one vote."""
    commonness = (counts[genomes.index] > 0).mean(axis=0)
    crowds, seen = np.ones(len(maps.families)), np.ones(len(maps.families))
    # Some proteomes are not in gene order.
    for genome in genomes.index[genomes["kind"] == "genome"]:
        family, start = maps.family[maps.genes(genome)], maps.start[maps.genes(genome)]
        family, start = family[family >= 0], start[family >= 0]
        closeness = np.exp(-np.abs(start[:, None] - start) / LINKED_BASES) - np.eye(len(start))
        np.add.at(crowds, family, 1 + closeness @ commonness[family])
        np.add.at(seen, family, 1)
    return np.asarray(seen / crowds)


def _simulate(
    maps: GeneMaps, genomes: pd.DataFrame, references: pd.DataFrame, model: BinModel, count: int, seed: int
) -> Examples:
    """Bins of `genomes`, which like `references` is indexed by position in `maps`."""
    rng = np.random.default_rng(seed)
    lengths = np.array([maps.length(genome) for genome in range(len(maps.genomes))])
    relatives = {
        rank: {taxon: group.index.to_numpy() for taxon, group in genomes.groupby(rank)} for rank in ("family", "domain")
    }
    taxa = genomes.to_dict("index")
    sources = rng.choice(genomes.index, count, p=lineage_weights(genomes["family"].to_numpy()))
    counts = np.zeros((count, len(maps.families)), np.int16)
    coding_bases, truth = np.zeros(count), np.zeros((count, 2), np.float32)
    for row, genome in enumerate(sources):
        rank = "family" if rng.random() < 0.3 else "domain"
        simulated = draw_bin(genome, lengths, relatives[rank][taxa[genome][rank]], rng)
        truth[row] = simulated.completeness, simulated.contamination
        for part in simulated.parts:
            markers, coding = _contents(maps, part)
            counts[row] += markers
            coding_bases[row] += coding

    kin = np.array([genomes[rank].to_numpy()[:, None] == references[rank].to_numpy() for rank in HIDDEN_RANKS])
    hidden = kin[
        rng.choice(len(kin), count, p=list(HIDDEN_RANKS.values())), genomes.index.get_indexer(pd.Index(sources))
    ]
    device = model.feature_mean.device
    batches = zip(
        *(torch.split(torch.from_numpy(array), DESCRIBE_BATCH) for array in (counts, coding_bases, hidden)), strict=True
    )
    features = torch.cat([model.describe(*(tensor.to(device) for tensor in batch)) for batch in batches])
    return Examples(features, torch.from_numpy(truth).to(device))


def _pinball_loss(quantiles: Tensor, truth: Tensor) -> Tensor:
    shortfall = truth[..., None] - quantiles
    levels = quantiles.new_tensor(QUANTILES)
    # A point of error matters less in a wreck than in a bin that someone will publish.
    importance = 1 / (1 + truth[:, 1, None, None] / 40)
    return (importance * torch.maximum(levels * shortfall, (levels - 1) * shortfall)).mean()


def _optimise(model: BinModel, training: Examples, validation: Examples) -> None:
    """Keep the epoch that does best on other families: fresh bins of the same genomes would hide overfitting."""
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    steps = EPOCHS * -(-len(training.truth) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    best_loss, best_state = torch.inf, model.state_dict()
    for epoch in range(EPOCHS):
        for rows in torch.split(torch.randperm(len(training.truth)), BATCH):
            optimiser.zero_grad()
            _pinball_loss(model(training.features[rows]), training.truth[rows]).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            loss = float(_pinball_loss(model(validation.features), validation.truth))
        log.info("Epoch %d: validation loss %.4f", epoch + 1, loss)
        if loss < best_loss:
            best_loss, best_state = loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_state)


@torch.no_grad()
def _calibrate_intervals(model: BinModel, validation: Examples) -> None:
    """Widen each interval until it holds the truth as often as it claims, on families that were not trained on."""
    for _ in range(100):
        low, _, high = clip_percentages(model(validation.features)).unbind(2)
        held = ((low <= validation.truth) & (validation.truth <= high)).float().mean(0)
        model.interval_scale[held < QUANTILES[2] - QUANTILES[0]] *= 1.02


def fit_bin_model(
    maps: GeneMaps, genomes: pd.DataFrame, bins: int, seed: int, device: torch.device
) -> tuple[BinModel, pd.DataFrame]:
    """`genomes` has a row for each genome of `maps`, in order. Returns the model and the rows that it used."""
    torch.manual_seed(seed)
    genomes = genomes.reset_index()
    wholes = [_contents(maps, Part(genome, np.array([0]), np.array([maps.length(genome)]))) for genome in genomes.index]
    counts, coding_bases = (np.array(column) for column in zip(*wholes, strict=True))
    genomes = genomes[looks_whole(counts, genomes)]
    train, validation = (genomes[genomes["split"] == split] for split in ("train", "validation"))
    if train.empty or validation.empty:
        raise AuditError("the train and validation splits each need a genome that looks whole, and one has none")
    log.info("%d of %d genomes look whole", len(genomes), len(counts))

    model = BinModel(
        torch.tensor(counts[train.index].clip(max=255), dtype=torch.uint8),
        torch.tensor(np.log(coding_bases[train.index]), dtype=torch.float32),
        torch.tensor(_independence(maps, counts, train), dtype=torch.float32),
    ).to(device)
    training = _simulate(maps, train, train, model, bins, seed)
    validating = _simulate(maps, validation, train, model, max(bins // 20, 100), seed + 1)
    model.feature_mean, model.feature_spread = training.features.mean(0), training.features.std(0).clamp(min=1e-3)
    _optimise(model, training, validating)
    _calibrate_intervals(model, validating)
    return model, genomes.set_index("id")
