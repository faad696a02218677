"""`asmaudit evaluate deepcheck`: the paper's test and measures, on held-out rows of a table of counts."""

from pathlib import Path
from typing import Any

import pandas as pd

from asmaudit.bins.deepcheck.model import load_deepcheck
from asmaudit.bins.predict import ESTIMATES, MEASURES, assign_tiers
from asmaudit.devices import choose_device
from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import require_file
from asmaudit.models import checksum, open_model
from asmaudit.training.gene_maps import read_gene_maps
from asmaudit.training.ko_bins import LabelledBins, draw_tests
from asmaudit.training.ko_genomes import RANDOM_TEST, KoGenomes, genomes_from_counts
from asmaudit.training.metrics import (
    figures,
    figures_by_subset,
    interval_holds,
    mean_error,
    papers_measures,
    write_evaluation,
)
from asmaudit.training.train_deepcheck import LENDER_MAPS

SUBSETS = {"genomes held out at random": RANDOM_TEST, "held-out clusters": "test"}


def held_out_genomes(counts: Path, workdir: Path) -> KoGenomes:
    require_file(workdir / LENDER_MAPS)
    return genomes_from_counts(counts, read_gene_maps(workdir / LENDER_MAPS))


def truth_of(bins: LabelledBins) -> pd.DataFrame:
    truth = pd.DataFrame(bins.truth, columns=[f"true_{name}" for name in MEASURES]).astype(float).round(2)
    return truth.assign(tier=assign_tiers(*(truth[column] for column in truth)), family=bins.families)


def _figures(subset: str, rows: pd.DataFrame) -> list[dict[str, Any]]:
    results, by_tier = [], rows.assign(subset=f"{subset}, " + rows["tier"])
    for name in MEASURES:
        measures = papers_measures(name) | {f"{name} in its 90% interval": interval_holds(name)}
        results += figures(subset, rows, "family", measures)
        results += figures_by_subset(by_tier, "family", {f"{name} mean error": mean_error(name, f"true_{name}")})
    return results


def evaluate_deepcheck(
    counts: Path, workdir: Path, outdir: Path, model: str | Path, bins: int, threads: int = 1, device: str = "auto"
) -> pd.DataFrame:
    stored = open_model("bins", model)
    require_file(counts)
    if stored.card["data"].get("counts_sha256") != checksum(counts):
        raise AuditError(f"{counts}: is not the table that {model} was trained from, so its held-out rows are unknown")
    loaded, genomes = load_deepcheck(stored.folder), held_out_genomes(counts, workdir)
    loaded.network.to(choose_device(device, threads))
    tables, results = [], []
    for subset, split in SUBSETS.items():
        drawn = draw_tests(genomes, split, bins)
        estimates = pd.DataFrame(loaded.quantiles(drawn.counts).reshape(bins, -1), columns=ESTIMATES).round(2)
        tables.append(truth_of(drawn).join(estimates).assign(subset=subset))
        results += _figures(subset, tables[-1])
    return write_evaluation(pd.concat(tables), results, outdir)
