"""Ranking a network's features by DeepSHAP (Lundberg and Lee, 2017), through Captum."""

import warnings

import numpy as np
import pandas as pd
import torch
from captum.attr import DeepLiftShap

from asmaudit.contigs.resmico.features import channels_of
from asmaudit.contigs.resmico.model import ResmicoModel
from asmaudit.contigs.resmico.predict import check_inserts, embed_chunks, judged, thin_contigs
from asmaudit.contigs.results import SHORTEST_CONTIG
from asmaudit.errors import AuditError
from asmaudit.evidence.sample import OpenSample
from asmaudit.progress import progress

# DeepSHAP needs inputs of one size, and every judged contig has this much.
WINDOW = SHORTEST_CONTIG
SEARCHED_PER_EXPLAINED = 20
BACKGROUND = 10


def shap_importance(
    sample: OpenSample, model: ResmicoModel, count: int, device: torch.device, threads: int
) -> pd.Series:
    """Each feature's mean absolute contribution to the logit, over `count` windows.

    The paper explains as many misassembled contigs as correct ones. With no labels, the highest scores stand in.
    """
    check_inserts(sample, model)
    contigs = judged(sample, thin_contigs(sample, threads))
    places = [(contig, start) for contig in contigs for start in range(0, contig.length - WINDOW + 1, WINDOW)]
    if len(places) < 2:
        raise AuditError(f"{sample.assembly.path}: has too few contigs that are long and deep enough to explain")
    drawn = (
        places[index] for index in np.random.default_rng(0).permutation(len(places))[: SEARCHED_PER_EXPLAINED * count]
    )
    windows = [contig.features(start, start + WINDOW, model.features) for contig, start in drawn]
    network = model.network.to(device)
    with torch.inference_mode():
        worst_first = network.head(embed_chunks(network, windows))[:, 0].argsort(descending=True).tolist()
    explained = [*worst_first[: count // 2], *range(min(count - count // 2, len(windows)))]
    background = torch.tensor(np.array(windows[-BACKGROUND:]), device=device)
    totals = np.zeros(background.shape[-1])
    for index in progress(explained, "Explaining", len(explained)):
        window = torch.tensor(windows[index][None], device=device, requires_grad=True)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            shares = DeepLiftShap(network).attribute(window, background)
        totals += shares[0].abs().sum(0).numpy(force=True)
    return pd.Series(totals / len(explained), channels_of(model.features)).groupby(level=0).sum()
