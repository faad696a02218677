"""Fitting DeepCheck's network on bins that are drawn anew for each step."""

import copy
import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from asmaudit.bins.deepcheck.model import DeepCheckModel, estimate
from asmaudit.bins.deepcheck.network import Network
from asmaudit.errors import AuditError
from asmaudit.training.corpus import lineage_weights
from asmaudit.training.ko_bins import BinSampler, Plan, draw_tests, plan_training
from asmaudit.training.ko_genomes import KoGenomes

log = logging.getLogger(__name__)

LEARNING_RATE, GAIN_RATE, WEIGHT_DECAY = 2e-3, 2e-2, 0.05
CHECKS = 10
VALIDATION_BINS = 4000
BANDS = 6


@dataclass(frozen=True)
class Schedule:
    """`balance` weighs the squared errors of completeness and contamination. The paper's is the default."""

    bins: int
    width: int
    seed: int = 1
    balance: tuple[float, float] = (0.5, 1)


def _ceilings(sampler: BinSampler, genomes: np.ndarray) -> Tensor:
    """Twice each column's largest count in a whole genome, which a bin of second copies can reach."""
    most = []
    for batch in np.array_split(genomes, len(genomes) // 256 + 1):
        ones = np.ones(len(batch))
        most.append(sampler.draw(Plan(batch, ones, ones, np.zeros(len(batch), int)))[0].amax(0))
    return torch.stack(most).amax(0)


def _misses(estimates: np.ndarray, truth: np.ndarray) -> np.ndarray:
    bands = np.array_split(np.argsort(estimates, kind="stable"), BANDS)
    rows = [[estimates[band].mean(), *np.quantile(truth[band] - estimates[band], [0.05, 0.95])] for band in bands]
    return np.array(rows).T


def fit_deepcheck(
    genomes: KoGenomes, schedule: Schedule, start: DeepCheckModel | None, device: torch.device
) -> DeepCheckModel:
    """Keep the weights that do best on validation families: new bins of the same genomes would hide overfitting."""
    train, validation = (np.flatnonzero(genomes.table["split"] == split) for split in ("train", "validation"))
    if not len(train) or not len(validation):
        raise AuditError("the train and validation splits each need a genome that looks whole, and one has none")
    torch.manual_seed(schedule.seed)
    weights = lineage_weights(genomes.table["family"].to_numpy()[train])
    wholes = genomes.maps.counts()[train]
    rng = np.random.default_rng(schedule.seed)
    sampler = BinSampler(genomes, device, schedule.seed, 1 - (weights @ (wholes > 0)) ** 2)
    checks = draw_tests(genomes, "validation", min(VALIDATION_BINS, schedule.bins // 4))
    network = start.network if start else Network(_ceilings(BinSampler(genomes, device, 0), train), schedule.width)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    is_gpu = device.type == "cuda"
    batch = 512 if is_gpu else 64
    steps = -(-schedule.bins // batch)
    others = [weights for weights in network.parameters() if weights is not network.gains]
    optimiser = torch.optim.AdamW(
        [{"params": others}, {"params": [network.gains]}], weight_decay=WEIGHT_DECAY, fused=True
    )
    rates = [rate * (0.1 if start else 1) for rate in (LEARNING_RATE, GAIN_RATE)]
    annealing = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, total_steps=steps, pct_start=0.05)
    balance = torch.tensor(schedule.balance, device=device)
    best_loss, best_state = np.inf, network.state_dict()
    for stretch in np.array_split(np.arange(steps), min(CHECKS, steps)):
        network.train()
        for _ in stretch:
            counts, truth = sampler.draw(plan_training(rng.choice(train, batch, p=weights), rng))
            with torch.autocast(device.type, torch.bfloat16, enabled=is_gpu):
                loss = (balance * ((network(counts) - truth) / 100) ** 2).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            annealing.step()
        errors = ((estimate(network.eval(), checks.counts) - checks.truth) ** 2).mean(axis=0)
        log.info("%d bins: validation RMSE %.2f and %.2f", batch * (stretch[-1] + 1), *np.sqrt(errors))
        if errors @ schedule.balance < best_loss:
            best_loss, best_state = errors @ schedule.balance, copy.deepcopy(network.state_dict())
    network.load_state_dict(best_state)
    misses = np.array([_misses(*pair) for pair in zip(estimate(network, checks.counts).T, checks.truth.T, strict=True)])
    single_copy = start.single_copy if start else weights @ (wholes == 1)
    return DeepCheckModel(network, pd.Index(genomes.maps.families), single_copy, misses)
