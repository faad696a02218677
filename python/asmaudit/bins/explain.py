"""Why a bin got its figures: integrated gradients (Sundararajan and others, 2017), and the genes that are amiss."""

import logging
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from asmaudit.bins.estimators import Estimator, load_estimator
from asmaudit.bins.predict import MEASURES, judge_bins
from asmaudit.bins.search import Searched
from asmaudit.errors import AuditError
from asmaudit.models import StoredModel
from asmaudit.progress import progress
from asmaudit.tables import OK

log = logging.getLogger(__name__)

# As in DeepCheck's paper.
TOP = 300
STEPS = 32
EXPECTED = 0.9


def _with_figures(searched: Searched, estimator: Estimator) -> Iterator[tuple[str, Tensor, np.ndarray]]:
    for table, inputs, counts, _ in judge_bins(searched, estimator):
        for name, status, row, copies in zip(table["bin"], table["status"], inputs[:, None], counts, strict=True):
            if status == OK:
                yield name, row, copies
            else:
                log.warning("%s is not explained: %s", name, status)


def _attributions(estimator: Estimator, row: Tensor) -> pd.DataFrame:
    """Points of each measure, along the straight path from an empty bin."""
    gradients = IntegratedGradients(estimator.middle)
    counts = pd.DataFrame(
        {"feature": [*estimator.totals, *estimator.families], "count": row[0].round().long().tolist()}
    )
    tables = []
    for number, measure in enumerate(MEASURES):
        points = gradients.attribute(row, target=number, n_steps=STEPS)[0].numpy(force=True).round(4)
        table = counts.assign(measure=measure, points=points).query("count > 0")
        tables.append(table.sort_values("points", key=np.abs, ascending=False, kind="stable").head(TOP))
    return pd.concat(tables)


def _genes_amiss(estimator: Estimator, row: Tensor, copies: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame({"feature": estimator.families, "count": copies, "expected": estimator.expected_once(row)[0]})
    amiss = table.assign(finding=np.where(copies, "doubled", "missing")).query(f"expected >= {EXPECTED} and count != 1")
    return amiss.round(3).sort_values(["finding", "expected"], ascending=False, kind="stable")


def explain(
    searched: Searched, stored: StoredModel, names: Mapping[str, str], device: torch.device
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """bin_features.tsv and bin_genes.tsv, for the bins that get a figure."""
    estimator, features, genes = load_estimator(stored, device), [], []
    for name, row, copies in progress(_with_figures(searched, estimator), "Explaining", len(searched.statistics)):
        features.append(_attributions(estimator, row).assign(bin=name))
        genes.append(_genes_amiss(estimator, row, copies).assign(bin=name))
    if not features:
        raise AuditError("no bin gets a figure, so there is nothing to explain")

    def joined(tables: list[pd.DataFrame], kind: str, figure: str) -> pd.DataFrame:
        table = pd.concat(tables, ignore_index=True)
        return table.assign(gene=table["feature"].str.partition(".")[0].map(names))[
            ["bin", kind, "feature", "gene", "count", figure]
        ]

    return joined(features, "measure", "points"), joined(genes, "finding", "expected")


def sum_over_groups(features: pd.DataFrame, groups: Mapping[str, str]) -> pd.DataFrame:
    """For each group and measure, the features that are most often among its bins' foremost."""
    keys = ["group", "measure"]
    grouped = features.assign(group=features["bin"].map(groups)).groupby([*keys, "feature", "gene"], dropna=False)
    table = grouped["points"].agg(bins="size", points="sum").round(4).reset_index()
    order = table.assign(size=table["points"].abs()).sort_values(
        [*keys, "bins", "size"], ascending=[True, True, False, False]
    )
    return order.drop(columns="size").groupby(keys).head(TOP)
