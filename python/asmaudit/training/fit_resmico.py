"""Fitting ResMiCo's network by its paper's procedure, from scratch or from weights that exist."""

import copy
import logging
from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import nn

from asmaudit.contigs.resmico.features import channels_of
from asmaudit.contigs.resmico.model import ResmicoModel
from asmaudit.contigs.resmico.network import Network
from asmaudit.contigs.resmico.predict import chunk_ranges, embed_chunks
from asmaudit.errors import AuditError
from asmaudit.parallel import ordered_map
from asmaudit.training.dataset import Case
from asmaudit.training.recipes import END_TO_END
from asmaudit.training.resmico_examples import Example, read_examples

log = logging.getLogger(__name__)

BATCH = 200
NEGATIVES_PER_EPOCH = 0.1
LEARNING_RATE, DECAY = 1e-4, 0.8
# A batch goes through in parts of this many bases, whose gradients add up: whole, it could take 14 GB.
PART_BASES = 250_000


def _examples(cases: list[Case], split: str, threads: int) -> list[Example]:
    examples = [example for found in ordered_map(read_examples, cases, threads) for example in found]
    positives = sum(len(example.breakpoints) > 0 for example in examples)
    if not positives:
        raise AuditError(f"the {split} samples hold no misassembly mapped by Bowtie2 end to end: simulate more")
    log.info("%s: %d contigs, %d misassembled", split, len(examples), positives)
    return examples


def _widened(start: ResmicoModel, channels: int) -> Network:
    """Further channels come last and begin with no weight, so that the network begins as `start`'s."""
    network = Network(channels)
    weights = network.state_dict()
    weights["trunk.1.weight"].zero_()
    for name, known in start.network.state_dict().items():
        weights[name][tuple(map(slice, known.shape))] = known
    return network


def _parts(crops: list[np.ndarray]) -> Iterator[list[int]]:
    """Crops of like length go together, which saves padding."""
    order = sorted(range(len(crops)), key=lambda number: -len(crops[number]))
    while order:
        count = PART_BASES // len(crops[order[0]])
        yield order[:count]
        order = order[count:]


def _add_gradients(network: Network, batch: Sequence[Example], channels: int, rng: np.random.Generator) -> None:
    device = next(network.parameters()).device
    crops = [example.crop(rng)[:, :channels] for example in batch]
    labels = torch.tensor([len(example.breakpoints) > 0 for example in batch], dtype=torch.float, device=device)
    for part in _parts(crops):
        padded = nn.utils.rnn.pad_sequence([torch.tensor(crops[number]) for number in part], batch_first=True)
        logits = network(
            padded.to(device).float(), torch.tensor([len(crops[number]) for number in part], device=device)
        )
        loss = nn.functional.binary_cross_entropy_with_logits(logits, labels[part], reduction="sum")
        torch.autograd.backward(loss / len(batch))


@torch.inference_mode()
def _auprc(network: Network, examples: list[Example], channels: int) -> float:
    network.eval()
    chunks = [
        (number, example.features[start:end, :channels])
        for number, example in enumerate(examples)
        for start, end in chunk_ranges(len(example.features))
    ]
    scores = np.full(len(examples), -np.inf)
    for batch in batched(chunks, 50, strict=False):
        numbers, features = map(list, zip(*batch, strict=True))
        np.maximum.at(scores, numbers, network.head(embed_chunks(network, features))[:, 0].cpu().numpy())
    return float(average_precision_score([len(example.breakpoints) > 0 for example in examples], scores))


def fit_resmico(
    cases: tuple[list[Case], list[Case]],
    features: tuple[str, ...],
    start: ResmicoModel | None,
    epochs: int,
    seed: int,
    device: torch.device,
    threads: int,
) -> tuple[ResmicoModel, float]:
    """Fit on the first of `cases`. Returns the epoch's model that did best on the second, and its AUPRC there."""
    train, validation = _examples(cases[0], "train", threads), _examples(cases[1], "validation", threads)
    torch.manual_seed(seed)
    rng, channels = np.random.default_rng(seed), len(channels_of(features))
    network = (_widened(start, channels) if start else Network(channels)).to(device)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "max", DECAY, patience=2)
    best, best_auprc = network, -1.0
    for epoch in range(1, epochs + 1):
        # A few samples would only spoil the normalisation statistics of a large training set.
        network.train(start is None)
        drawn = [example for example in train if len(example.breakpoints) or rng.random() < NEGATIVES_PER_EPOCH]
        for batch in batched(rng.permutation(len(drawn)), BATCH, strict=False):
            optimiser.zero_grad()
            _add_gradients(network, [drawn[number] for number in batch], channels, rng)
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            nn.utils.clip_grad_value_(network.parameters(), 0.5)
            optimiser.step()
        if epoch % 2 == 0 or epoch == epochs:
            auprc = _auprc(network, validation, channels)
            schedule.step(auprc)
            log.info("Epoch %d: validation AUPRC %.3f", epoch, auprc)
            if auprc > best_auprc:
                best, best_auprc = copy.deepcopy(network), auprc
    inserts = [case.evidence.summary.main_library.insert_median for case in cases[0] if case.mapping in END_TO_END]
    limits = [int(0.9 * min(inserts)), int(1.1 * max(inserts)), *(start.inserts if start else [])]
    return ResmicoModel(best.cpu(), features, (min(limits), max(limits))), best_auprc
