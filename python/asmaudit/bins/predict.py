"""From hits to bins.tsv."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from scipy import sparse
from torch import Tensor

from asmaudit.bins.estimators import Estimator, load_estimator
from asmaudit.bins.search import read_hits
from asmaudit.models import StoredModel
from asmaudit.tables import OK

MEASURES = ("completeness", "contamination")
ESTIMATES = [f"{measure}{bound}" for measure in MEASURES for bound in ("_low", "", "_high")]
COLUMNS = [
    *("bin", "binner", "completeness", "completeness_low", "completeness_high"),
    *("contamination", "contamination_low", "contamination_high", "tier", "markers"),
    *("length", "contigs", "n50", "gc", "genes", "coding_density", "genetic_code", "file", "status"),
]
TIERS = ("near-complete", "medium", "low", "contaminated")
BATCH = 256

# Limits of the model's domain, each well outside what training genomes and their fragments show.
FEWEST_MARKERS = 15
LOWEST_CODING_DENSITY = 45
LOWEST_MARKER_SHARE = 0.03
MOST_CONTAMINATION = 150


def assign_tiers(completeness: pd.Series, contamination: pd.Series) -> pd.Series:
    """MIMAG's thresholds (Bowers and others, 2017). `near-complete` is its high tier less the RNA genes."""
    tiers = [
        (completeness > 90) & (contamination < 5),
        (completeness >= 50) & (contamination < 10),
        contamination < 10,
        contamination >= 10,
    ]
    return pd.Series(np.select(tiers, TIERS, ""), completeness.index).where(completeness.notna())


def _statuses(table: pd.DataFrame, marker_genes: np.ndarray, more_faults: dict[str, np.ndarray]) -> np.ndarray:
    has_few_markers = table["markers"] < FEWEST_MARKERS
    is_sparse = table["coding_density"] < LOWEST_CODING_DENSITY
    is_diluted = LOWEST_MARKER_SHARE * table["genes"].fillna(0) > marker_genes
    faults: dict[str, ArrayLike] = {
        f"under {FEWEST_MARKERS} marker genes: too small, or not a bacterium or archaeon": has_few_markers,
        "genes too sparse for a bacterium or archaeon": is_sparse,
        "too few of its genes are markers for a bacterium or archaeon": is_diluted,
        **more_faults,
        f"contamination over {MOST_CONTAMINATION}%: several genomes": table["contamination"] > MOST_CONTAMINATION,
    }
    conditions = [np.asarray(condition, bool) for condition in (table["status"] != OK, *faults.values())]
    return np.select(conditions, [table["status"].to_numpy(), *map(np.array, faults)], OK)


def judge_bins(statistics: pd.DataFrame, inputs: Tensor, estimator: Estimator) -> pd.DataFrame:
    """The rows of bins.tsv for one batch from `read_inputs`."""
    with torch.inference_mode():
        estimates = estimator.quantiles(inputs).reshape(len(inputs), -1).round(2)
    markers = inputs[:, len(estimator.totals) :].numpy(force=True)[:, estimator.is_marker]
    table = statistics.join(pd.DataFrame(estimates, statistics.index, ESTIMATES))
    table["markers"] = (markers > 0).sum(axis=1)
    table["status"] = _statuses(table, markers.sum(axis=1), estimator.faults(inputs))
    table.loc[table["status"] != OK, ESTIMATES] = np.nan
    table["tier"] = assign_tiers(table["completeness"], table["contamination"])
    return table[COLUMNS].astype(dict.fromkeys(["length", "contigs", "n50", "genes", "genetic_code"], "Int64"))


def read_inputs(
    statistics: pd.DataFrame, hits: Path, estimator: Estimator, device: torch.device
) -> Iterator[tuple[pd.DataFrame, Tensor]]:
    """Batches of `write_proteins`' rows, with the estimator's input. `hits` are to the model's own database."""
    found = read_hits(hits)
    found = found.assign(column=estimator.families.get_indexer(pd.Index(found["family"]))).query("column >= 0")
    shape = (len(statistics), len(estimator.families))
    counts = sparse.csr_array((np.ones(len(found)), (found["owner"], found["column"])), shape)
    for first in range(0, len(statistics), BATCH):
        rows = statistics.iloc[first : first + BATCH]
        totals = rows[list(estimator.totals)].astype(float).fillna(0)
        yield rows, torch.tensor(np.hstack([totals, counts[first : first + BATCH].toarray()]), device=device)


def predict_bins(statistics: pd.DataFrame, hits: Path, stored: StoredModel, device: torch.device) -> pd.DataFrame:
    estimator = load_estimator(stored, device)
    return pd.concat(judge_bins(*batch, estimator) for batch in read_inputs(statistics, hits, estimator, device))
