"""The true breakpoints of a case, as the contig model is taught them."""

import numpy as np
import pandas as pd

from asmaudit.training.dataset import Case
from asmaudit.training.labels import is_misassembly

LONGEST_RELOCATION = 1000


def _kinds(alignments: pd.DataFrame) -> np.ndarray:
    """Of each of MetaQUAST's misassemblies, in the terms that reads can tell apart (docs/outputs.md)."""
    joins = alignments["join"].fillna("").astype(str)
    jump = pd.to_numeric(joins.str.extract(r"^relocation, inconsistency = -?(\d+)", expand=False))
    kinds = np.select(
        [joins.str.startswith("inversion"), jump < LONGEST_RELOCATION], ["inversion", "relocation"], "misjoin"
    )
    return np.asarray(kinds[is_misassembly(joins)])


def nearest_breakpoints(case: Case, contigs: np.ndarray, positions: np.ndarray) -> pd.DataFrame:
    """For places given by contig number, its `kind` and its `distance`, which is infinite in a sound contig."""
    places = pd.DataFrame({"contig": case.evidence.contigs["contig"].to_numpy()[contigs], "position": positions})
    breakpoints = case.labels("breakpoints").astype({"start": int, "end": int})
    pairs = places.reset_index().merge(breakpoints.assign(kind=_kinds(case.labels("alignments"))), on="contig")
    pairs["distance"] = (pairs["position"].clip(pairs["start"], pairs["end"]) - pairs["position"]).abs().astype(float)
    nearest = pairs.sort_values("distance", kind="stable").drop_duplicates("index").set_index("index")
    return nearest[["distance", "kind"]].reindex(places.index).fillna({"distance": np.inf})
