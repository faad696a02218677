#!/usr/bin/env python3
"""DeepCheck beside CheckM2's models on the same vectors, and its joint loss beside a network for each measure."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.bins.deepcheck.model import estimate, load_deepcheck
from asmaudit.bins.predict import MEASURES
from asmaudit.cli.runner import new_app, run_app
from asmaudit.devices import choose_device
from asmaudit.models import DEEPCHECK, open_model
from asmaudit.training.evaluate_deepcheck import SUBSETS, held_out_genomes, truth_of
from asmaudit.training.fit_deepcheck import Schedule, fit_deepcheck
from asmaudit.training.ko_bins import LabelledBins, draw_tests
from asmaudit.training.metrics import papers_measures

TEST_BINS = 4000
app = new_app(__doc__)


def _report(subset: str, bins: LabelledBins, estimates: dict[str, np.ndarray]) -> None:
    measures = {key: measure for name in MEASURES for key, measure in papers_measures(name).items()}
    tables = {model: truth_of(bins).join(pd.DataFrame(array, columns=MEASURES)) for model, array in estimates.items()}
    figures = {model: {key: measure(rows) for key, measure in measures.items()} for model, rows in tables.items()}
    print(subset, pd.DataFrame(figures).round(3).to_string(), sep="\n")


@app.command()
def peer(counts: Path, workdir: Path, script: Path, package: Path, model: str = DEEPCHECK, threads: int = 1) -> None:
    """SCRIPT defines CheckM2(PACKAGE).predict(counts), whose table has `completeness` and `contamination`."""
    genomes, theirs = held_out_genomes(counts, workdir), runpy.run_path(str(script))["CheckM2"](package)
    ours = load_deepcheck(open_model("bins", model).folder).network.to(choose_device("auto", threads))
    for subset, split in SUBSETS.items():
        bins = draw_tests(genomes, split, TEST_BINS)
        peers = theirs.predict(bins.counts.numpy()).rename(columns=str.lower)[list(MEASURES)].to_numpy()
        _report(subset, bins, {"DeepCheck": estimate(ours, bins.counts), "CheckM2": peers})


@app.command()
def losses(counts: Path, workdir: Path, bins: int = 300_000, width: int = 8, threads: int = 1) -> None:
    """Three networks that see the same --bins."""
    genomes, device = held_out_genomes(counts, workdir), choose_device("auto", threads)
    joint, *apart = (
        fit_deepcheck(genomes, Schedule(bins, width, balance=balance), None, device).network
        for balance in (Schedule.balance, (1, 0), (0, 1))
    )
    for subset, split in SUBSETS.items():
        drawn = draw_tests(genomes, split, TEST_BINS)
        separate = np.column_stack([estimate(network, drawn.counts)[:, own] for own, network in enumerate(apart)])
        _report(subset, drawn, {"joint": estimate(joint, drawn.counts), "separate": separate})


if __name__ == "__main__":
    run_app(app)
