"""What the models are asked to estimate, worked out from a case's labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from asmaudit.score.model import SCORED_DEPTH, ScoreModel, observe
from asmaudit.score.stretches import SCALES, stretches_in
from asmaudit.training.dataset import Case
from asmaudit.training.labels import is_misassembly

CERTAIN = 50.0
LONGEST_RELOCATION = 1000
_OVER_THE_ORIGIN = "circular genome"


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


def correct_pieces(alignments: pd.DataFrame) -> pd.DataFrame:
    """Contigs broken at their misassemblies: each piece's `reference`, `start`, `span` and share of `right` bases."""
    joins = alignments["join"].fillna("").astype(str)
    opens_piece = (joins == "") | is_misassembly(joins)
    rows = alignments.assign(
        piece=opens_piece.cumsum(),
        arc=(opens_piece | joins.str.contains(_OVER_THE_ORIGIN)).cumsum(),
        matches=(alignments["reference_end"] - alignments["reference_start"]) * alignments["identity"] / 100,
    )
    arcs = rows.groupby(["piece", "arc"]).agg(
        reference=("reference", "first"),
        start=("reference_start", "min"),
        end=("reference_end", "max"),
        matches=("matches", "sum"),
    )
    # A piece that crosses the origin starts where the arc that reaches the sequence's end does.
    arcs = arcs.assign(span=arcs["end"] - arcs["start"]).sort_values("end", ascending=False)
    pieces = arcs.groupby("piece").agg({"reference": "first", "start": "first", "span": "sum", "matches": "sum"})
    return pieces.assign(right=(pieces["matches"] / pieces["span"]).clip(upper=1))


def true_score(alignments: pd.DataFrame, references: pd.DataFrame) -> float:
    """The mean, over SCALES, of the share of the true sequences' stretches that lie within one correct piece.

    A stretch counts for its piece's share of right bases. Only genomes sequenced to SCORED_DEPTH count.
    """
    lengths = references[references["depth"] >= SCORED_DEPTH].set_index("reference")["length"]
    pieces = correct_pieces(alignments).sort_values("right")
    shares = []
    for scale in SCALES:
        held = 0.0
        for reference, length in lengths[lengths >= scale].items():
            worth = np.zeros(length)
            fitting = pieces[(pieces["reference"] == reference) & (pieces["span"] >= scale)]
            for start, span, right in zip(fitting["start"], fitting["span"], fitting["right"], strict=True):
                worth[np.arange(start, start + span - scale + 1) % length] = right
            held += min(worth.sum(), worth.max() * (length - scale + 1))
        if total := stretches_in(lengths.to_numpy(), scale):
            shares.append(held / total)
    return 100 * float(np.mean(shares)) if shares else np.nan


def true_figures(case: Case) -> dict[str, float]:
    """The true `score`, `accuracy`, `misassemblies` and `qv`."""
    alignments = case.labels("alignments")
    # Not QUAST's count of mismatches, which can be far above what its own alignments show in rearranged contigs.
    wrong_share = float(np.average(1 - alignments["identity"] / 100, weights=alignments["end"] - alignments["start"]))
    breakpoints = case.labels("breakpoints").astype({"start": int, "end": int})
    known = observe(
        case.evidence, breakpoints.assign(start=(breakpoints["start"] + breakpoints["end"]) // 2, score=1000)
    )
    known = replace(known, hazards=np.full(len(known.hazards), CERTAIN), wrong_share=wrong_share)
    return {
        "score": true_score(alignments, case.sample_table("references")),
        "accuracy": ScoreModel(1, 0, 0).estimate(known).accuracy,
        "misassemblies": len(known.positions),
        "qv": -10 * np.log10(wrong_share) if wrong_share else np.inf,
    }
