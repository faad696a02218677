"""From marker hits to bins.tsv."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from asmaudit.bins.model import clip_percentages, load_bin_model
from asmaudit.bins.search import DATABASE, database_families, read_hits
from asmaudit.models import StoredModel
from asmaudit.tables import OK

ESTIMATES = [f"{measure}{bound}" for measure in ("completeness", "contamination") for bound in ("_low", "", "_high")]
COLUMNS = [
    *("bin", "binner", "completeness", "completeness_low", "completeness_high"),
    *("contamination", "contamination_low", "contamination_high", "tier", "markers"),
    *("length", "contigs", "n50", "gc", "genes", "coding_density", "genetic_code", "file", "status"),
]
TIERS = ("near-complete", "medium", "low", "contaminated")
BATCH = 1024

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


def _statuses(table: pd.DataFrame, marker_genes: np.ndarray) -> np.ndarray:
    has_few_markers = table["markers"] < FEWEST_MARKERS
    is_sparse = table["coding_density"] < LOWEST_CODING_DENSITY
    is_diluted = LOWEST_MARKER_SHARE * table["genes"].fillna(0) > marker_genes
    faults: dict[str, pd.Series] = {
        f"under {FEWEST_MARKERS} marker genes: too small, or not a bacterium or archaeon": has_few_markers,
        "genes too sparse for a bacterium or archaeon": is_sparse,
        "too few of its genes are markers for a bacterium or archaeon": is_diluted,
        f"contamination over {MOST_CONTAMINATION}%: several genomes": table["contamination"] > MOST_CONTAMINATION,
    }
    conditions = [condition.to_numpy(bool) for condition in (table["status"] != OK, *faults.values())]
    return np.select(conditions, [table["status"].to_numpy(), *map(np.array, faults)], OK)


def predict_bins(statistics: pd.DataFrame, hits: Path, stored: StoredModel, device: torch.device) -> pd.DataFrame:
    """`statistics` is what `write_proteins` returned, and `hits` its proteins' hits to the model's own database."""
    families = database_families(stored.folder / DATABASE)
    found = read_hits(hits)
    counts = np.zeros((len(statistics), len(families)), np.int32)
    np.add.at(counts, (found["owner"], families.get_indexer(pd.Index(found["family"]))), 1)
    coding_bases = torch.tensor(statistics["coding_bases"].fillna(0).to_numpy(float))

    # Double precision, so that neither batch nor device can change a rounded figure.
    model = load_bin_model(stored.folder).to(device, torch.float64)
    with torch.inference_mode():
        batches = zip(torch.split(torch.from_numpy(counts), BATCH), torch.split(coding_bases, BATCH), strict=True)
        quantiles = torch.cat([model(model.describe(markers.to(device), size.to(device))) for markers, size in batches])
    estimates = pd.DataFrame(clip_percentages(quantiles).flatten(1).cpu().numpy(), columns=ESTIMATES).round(2)

    table = statistics.join(estimates).assign(markers=(counts > 0).sum(axis=1))
    table["status"] = _statuses(table, counts.sum(axis=1))
    table.loc[table["status"] != OK, ESTIMATES] = np.nan
    table["tier"] = assign_tiers(table["completeness"], table["contamination"])
    return table[COLUMNS].astype(dict.fromkeys(["length", "contigs", "n50", "genes", "genetic_code"], "Int64"))
