"""Figures with intervals that resample whole groups, since rows of one sample or family are not independent."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asmaudit.tables import write_table

Measure = Callable[[pd.DataFrame], float]

RESAMPLES = 200


def figures(subset: str, rows: pd.DataFrame, group: str, measures: Mapping[str, Measure]) -> list[dict[str, Any]]:
    """Each measure's value and 95% interval. A measure that is undefined on the rows returns NaN and is left out."""
    if rows.empty:
        return []
    members = list(rows.groupby(group).indices.values())
    rng = np.random.default_rng(0)
    draws = rng.integers(len(members), size=(RESAMPLES if len(members) > 1 else 1, len(members)))
    samples = (rows.iloc[np.concatenate([members[index] for index in draw])] for draw in draws)
    resampled = pd.DataFrame([{name: measure(sample) for name, measure in measures.items()} for sample in samples])
    results = []
    for name, measure in measures.items():
        if not np.isnan(value := measure(rows)):
            low, high = resampled[name].quantile([0.025, 0.975])
            numbers = {"value": round(float(value), 3), "low": round(low, 3), "high": round(high, 3)}
            results.append({"subset": subset, "measure": name, **numbers, "rows": len(rows), "groups": len(members)})
    return results


def figures_by_subset(rows: pd.DataFrame, group: str, measures: Mapping[str, Measure]) -> list[dict[str, Any]]:
    return [figure for name, part in rows.groupby("subset") for figure in figures(str(name), part, group, measures)]


def weigh_families(rows: pd.DataFrame) -> pd.DataFrame:
    """Add a `weight` under which every family counts equally."""
    return rows.assign(weight=1 / rows.groupby("family")["family"].transform("size"))


def _mean(values: pd.Series, rows: pd.DataFrame, weight: str | None) -> float:
    return float(np.average(values, weights=rows[weight] if weight else None))


def mean_error(estimate: str, truth: str, weight: str | None = None) -> Measure:
    return lambda rows: _mean((rows[estimate] - rows[truth]).abs(), rows, weight)


def r_squared(estimate: str, truth: str) -> Measure:
    def measure(rows: pd.DataFrame) -> float:
        spread = ((rows[truth] - rows[truth].mean()) ** 2).sum()
        return float(1 - ((rows[estimate] - rows[truth]) ** 2).sum() / spread) if spread > 1e-9 else np.nan

    return measure


def interval_holds(name: str, weight: str | None = None) -> Measure:
    def share(rows: pd.DataFrame) -> float:
        held = rows[f"true_{name}"].round(2).between(rows[f"{name}_low"], rows[f"{name}_high"])
        return _mean(held, rows, weight)

    return share


def papers_measures(name: str, weight: str | None = None) -> dict[str, Measure]:
    """DeepCheck's, for the column `name` against `true_name`."""

    def mean_of(judge: Callable[[pd.Series], pd.Series]) -> Measure:
        return lambda rows: _mean(judge((rows[name] - rows[f"true_{name}"]).abs()), rows, weight)

    return {
        f"{name} R2": r_squared(name, f"true_{name}"),
        f"{name} mean error": mean_error(name, f"true_{name}", weight),
        f"{name} mean squared error": mean_of(lambda misses: misses**2),
        f"{name} within 1 point": mean_of(lambda misses: misses <= 1),
        f"{name} beyond 5 points": mean_of(lambda misses: misses > 5),
    }


def write_evaluation(predictions: pd.DataFrame, results: list[dict[str, Any]], outdir: Path) -> pd.DataFrame:
    write_table(predictions, outdir / "predictions.tsv")
    write_table(pd.DataFrame(results), outdir / "figures.tsv")
    return pd.DataFrame(results)
