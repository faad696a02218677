"""A UMAP (McInnes et al., 2018) of contig embeddings, and its picture."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from umap import UMAP

from asmaudit.files import atomic

FEWEST_CONTIGS = 5
NEIGHBOURS = 15
# As in ResMiCo's paper, the map is fitted on a sample. The other contigs are then placed on it.
MOST_FITTED = 10_000


def project(embeddings: np.ndarray) -> np.ndarray:
    fitted = np.sort(np.random.default_rng(0).permutation(len(embeddings))[:MOST_FITTED])
    mapper = UMAP(
        n_neighbors=min(NEIGHBOURS, len(fitted) - 1), random_state=0, n_jobs=1, compatibility_layout=True
    ).fit(embeddings[fitted])
    return np.asarray(mapper.embedding_ if len(fitted) == len(embeddings) else mapper.transform(embeddings))


def plot_embedding(contigs: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(15, 4.6), layout="constrained")
    panels = {
        "probability": ("ResMiCo score", Normalize(0, 1)),
        "depth": ("Depth", LogNorm()),
        "length": ("Length", LogNorm()),
    }
    # The few high scores go on top.
    rows = contigs.sort_values("probability")
    for axes, (column, (title, scale)) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        figure.colorbar(axes.scatter(rows["umap_1"], rows["umap_2"], 8, rows[column], norm=scale, linewidths=0))
        axes.set(title=title, xlabel="UMAP 1", ylabel="UMAP 2", xticks=[], yticks=[])
    with atomic(path) as partial:
        figure.savefig(partial, dpi=110)
