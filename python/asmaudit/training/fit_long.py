"""Fitting and measuring the long-read trees. The truth is where the blocks that a true genome holds meet."""

from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

from asmaudit.contigs.features import as_matrix
from asmaudit.contigs.long_model import long_features
from asmaudit.errors import AuditError
from asmaudit.evidence.store import LONG
from asmaudit.evidence.tracks import SHORTEST_MISASSEMBLY
from asmaudit.training.dataset import Case
from asmaudit.training.fit_contigs import PARAMETERS
from asmaudit.training.metrics import figures_by_subset
from asmaudit.training.true_score import CORRECT

FOUND_WITHIN = 500
AT_BREAKPOINT, SOUND_FROM = 250, 700
MOST_TREES = 600


def junctions(case: Case) -> pd.DataFrame:
    """Each true breakpoint's `contig`, and the `start` and `end` between which it lies.

    They are where the fewest blocks that cover a contig meet, since a block that others cover marks no error.
    """
    rows = []
    for contig, blocks in case.labels(CORRECT).groupby("contig"):
        # Both rise, as no block lies within another.
        starts, ends = blocks["start"].to_numpy(), blocks["end"].to_numpy()
        current = np.searchsorted(starts, starts[0] + SHORTEST_MISASSEMBLY) - 1
        while ends[-1] - ends[current] >= SHORTEST_MISASSEMBLY:
            following = max(np.searchsorted(starts, ends[current], side="right") - 1, current + 1)
            rows.append((contig, *sorted((ends[current], starts[following]))))
            current = following
    return pd.DataFrame(rows, columns=["contig", "start", "end"])


def _distances(places: pd.DataFrame, truth: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """For each place (`contig`, `position`), to the nearest true breakpoint, and the other way round."""
    pairs = places.reset_index(names="place").merge(truth.reset_index(names="true"), on="contig")
    apart = (pairs["position"].clip(pairs["start"], pairs["end"]) - pairs["position"]).abs().astype(float)
    return (
        apart.groupby(pairs["place"]).min().reindex(places.index, fill_value=np.inf),
        apart.groupby(pairs["true"]).min().reindex(truth.index, fill_value=np.inf),
    )


def _examples(cases: list[Case], split: str) -> lightgbm.Dataset:
    matrices, labels, names = [], [], []
    for case in cases:
        truth, contig_names = junctions(case), case.evidence.contigs["contig"].to_numpy()
        edges = pd.concat([truth.assign(end=truth["start"]), truth.assign(start=truth["end"])], ignore_index=True)
        for windows in case.evidence.windows(LONG):
            places = pd.DataFrame({"contig": contig_names[windows.contigs], "position": windows.positions})
            # Within a repeat at which a contig is misjoined, a place is neither sound nor the cause.
            is_fault = _distances(places, edges)[0].to_numpy() <= AT_BREAKPOINT
            is_clear = is_fault | (_distances(places, truth)[0].to_numpy() > SOUND_FROM)
            for is_mirrored in (False, True):
                features = long_features(windows, case.evidence, is_mirrored)
                names = list(features)
                matrices.append(as_matrix(features, names)[is_clear])
                labels.append(is_fault[is_clear])
    if not any(map(np.any, labels)):
        raise AuditError(f"the {split} samples of long reads hold no misassembly to learn from: simulate more")
    return lightgbm.Dataset(np.vstack(matrices), np.concatenate(labels), feature_name=names)


def fit_long_trees(train: list[Case], validation: list[Case], seed: int, threads: int) -> lightgbm.Booster:
    rows = _examples(train, "train")
    parameters = PARAMETERS | {"seed": seed, "num_threads": threads, "num_leaves": 20, "extra_trees": True}
    stopping_rows = _examples(validation, "validation").set_reference(rows)
    stopping = lightgbm.early_stopping(60, verbose=False)
    return lightgbm.train(parameters, rows, MOST_TREES, valid_sets=[stopping_rows], callbacks=[stopping])


def count_calls(case: Case, calls: pd.DataFrame) -> dict[str, Any]:
    """`calls` has `contig` and `position`."""
    to_truth, to_calls = _distances(calls, junctions(case))
    return {
        "sample": case.recipe.name,
        "assembler": case.assembler,
        "subset": case.origin,
        "found": (to_calls <= FOUND_WITHIN).sum(),
        "missed": (to_calls > FOUND_WITHIN).sum(),
        "right": (to_truth <= FOUND_WITHIN).sum(),
        "false": (to_truth > FOUND_WITHIN).sum(),
    }


def _f1(rows: pd.DataFrame) -> float:
    found, missed, right, false = rows[["found", "missed", "right", "false"]].sum()
    precision, recall = right / max(right + false, 1), found / max(found + missed, 1)
    return float(2 * precision * recall / max(precision + recall, 1e-9))


def long_figures(counts: pd.DataFrame) -> list[dict[str, Any]]:
    totals = {name: partial(_total, name) for name in ("found", "missed", "false")}
    return figures_by_subset(counts, "sample", {f"breakpoint F1 within {FOUND_WITHIN} bp": _f1, **totals})


def _total(column: str, rows: pd.DataFrame) -> float:
    return float(rows[column].sum())
