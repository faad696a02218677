"""From hits to bins.tsv."""

from collections.abc import Iterator, Sequence
from itertools import batched, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from asmaudit.bins.contents import Annotated, Contents, count_families, read_arrays
from asmaudit.bins.estimators import Estimator, load_estimator
from asmaudit.bins.frameshifts import FRAMESHIFTED, is_frameshifted
from asmaudit.bins.members import Members
from asmaudit.bins.results import (
    COUNTED,
    MEMBER_COLUMNS,
    RRNAS,
    TIERS,
    BinResults,
    count_suspects,
    has_rna_genes,
    member_table,
    name_reasons,
)
from asmaudit.bins.search import Searched, read_hits
from asmaudit.models import StoredModel
from asmaudit.tables import OK

MEASURES = ("completeness", "contamination")
ESTIMATES = [f"{measure}{bound}" for measure in MEASURES for bound in ("_low", "", "_high")]
COLUMNS = [
    *("bin", "binner", "completeness", "completeness_low", "completeness_high"),
    *(
        "contamination",
        "contamination_low",
        "contamination_high",
        "tier",
        "caution",
        "markers",
        "core_genes",
        *RRNAS,
        "trnas",
    ),
    *(
        "length",
        "contigs",
        "n50",
        "longest_contig",
        "gc",
        "genes",
        "gene_length",
        "short_genes",
        "coding_density",
        "genetic_code",
        "file",
        "status",
    ),
]
BATCH = 16
# A family is a marker if this share of the references hold it exactly once.
SINGLE_COPY_SHARE = 0.4

# Limits of the model's domain, each well outside what training genomes and their fragments show.
FEWEST_MARKERS = 15
CORE_SHARE, FEWEST_UNIVERSAL = 0.75, 8
LOWEST_CODING_DENSITY = 45
LOWEST_MARKER_SHARE = 0.03
MOST_CONTAMINATION = 150
REDUCED_LENGTH, CORE_DISAGREEMENT = 1_200_000, 30


def assign_tiers(completeness: pd.Series, contamination: pd.Series, has_rna: pd.Series | bool = False) -> pd.Series:
    """MIMAG's thresholds (Bowers and others, 2017). `near-complete` is its high tier less the RNA genes."""
    is_near_complete = (completeness > 90) & (contamination < 5)
    tiers = [
        is_near_complete & has_rna,
        is_near_complete,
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
        f"under {FEWEST_MARKERS} marker genes: too small, a virus (see CheckV) or a eukaryote": has_few_markers,
        "genes too sparse for a bacterium or archaeon": is_sparse,
        "too few of its genes are markers for a bacterium or archaeon": is_diluted,
        **more_faults,
        f"contamination over {MOST_CONTAMINATION}%: several genomes": table["contamination"] > MOST_CONTAMINATION,
    }
    conditions = [np.asarray(condition, bool) for condition in (table["status"] != OK, *faults.values())]
    return np.select(conditions, [table["status"].to_numpy(), *map(np.array, faults)], OK)


def _cautions(table: pd.DataFrame) -> pd.Series:
    """The estimates' errors and intervals are those of usual genomes, and these bins may not be."""
    genome_length = 100 * table["length"].astype(float) / table["completeness"]
    cautions = {
        "a reduced genome": genome_length < REDUCED_LENGTH,
        "far fewer core genes": table["completeness"] - table["core_genes"] > CORE_DISAGREEMENT,
        "far more core genes": table["core_genes"] - table["completeness"] > CORE_DISAGREEMENT,
    }
    named = name_reasons(pd.DataFrame(cautions))
    return named.where(named != "")


class Judged(NamedTuple):
    """A batch of bins: their rows of bins.tsv, the estimator's inputs, and their counts of each family."""

    table: pd.DataFrame
    inputs: Tensor
    counts: np.ndarray
    bins: Sequence[Annotated]


def _annotated(searched: Searched, families: pd.Index) -> Iterator[Annotated]:
    hits = read_hits(searched.hits).sort_values("owner", kind="stable")
    genes, found = hits["gene"].to_numpy(), families.get_indexer(pd.Index(hits["family"]))
    firsts = np.searchsorted(hits["owner"], np.arange(len(searched.statistics) + 1))
    for contents, (first, last) in zip(read_arrays(searched.contents, Contents), pairwise(firsts), strict=True):
        family = np.full(len(contents.length), -1)
        family[genes[first:last]] = found[first:last]
        yield contents, family


def _judge(statistics: pd.DataFrame, bins: Sequence[Annotated], estimator: Estimator) -> Judged:
    inputs = estimator.inputs(statistics, bins)
    counts = np.array([count_families(family, len(estimator.families)) for _, family in bins])
    with torch.inference_mode():
        estimates = estimator.quantiles(inputs).reshape(len(inputs), -1).round(2)
        once = estimator.expected_once(inputs)
    markers = counts * (once >= SINGLE_COPY_SHARE)
    table = statistics.join(pd.DataFrame(estimates, statistics.index, ESTIMATES))
    table["markers"] = (markers > 0).sum(axis=1)
    is_core = estimator.single_copy >= CORE_SHARE
    universal = (counts[:, is_core] > 0).sum(axis=1)
    faults = {f"under {FEWEST_UNIVERSAL} universal genes: a plasmid, or too small": universal < FEWEST_UNIVERSAL}
    faults |= estimator.faults(counts, table["genes"].fillna(0).to_numpy(int))
    short, judged = np.array([estimator.short_genes(*pair) for pair in zip(bins, once, strict=True)]).T
    table["short_genes"] = (100 * short / np.where(judged, judged, np.nan)).round(1)
    # First, since it is then the cause of whatever else is amiss.
    table.loc[is_frameshifted(short, judged), "status"] = FRAMESHIFTED
    table["status"] = _statuses(table, markers.sum(axis=1), faults)
    table.loc[table["status"] != OK, ESTIMATES] = np.nan
    table["core_genes"] = (100 * universal / max(int(is_core.sum()), 1)).round(1)
    table["caution"] = _cautions(table)
    table["tier"] = assign_tiers(table["completeness"], table["contamination"], has_rna_genes(table))
    table["gene_length"] = (table["residues"].astype(float) / table["genes"].astype(float)).round(1)
    return Judged(table[COLUMNS].astype(dict.fromkeys(COUNTED, "Int64")), inputs, counts, bins)


def judge_bins(searched: Searched, estimator: Estimator) -> Iterator[Judged]:
    for number, bins in enumerate(batched(_annotated(searched, estimator.families), BATCH, strict=False)):
        yield _judge(searched.statistics.iloc[number * BATCH :][: len(bins)], bins, estimator)


def predict_bins(searched: Searched, stored: StoredModel, device: torch.device) -> BinResults:
    estimator, tables, members = load_estimator(stored, device), [], []
    all_members = read_arrays(searched.contents, Members)
    for judged in judge_bins(searched, estimator):
        tables.append(judged.table)
        for (name, binner, status), one in zip(
            judged.table[["bin", "binner", "status"]].to_numpy(), judged.bins, strict=True
        ):
            with torch.inference_mode():
                suspects = estimator.suspects(one) if status == OK else pd.DataFrame()
            members.append(member_table(next(all_members), suspects).assign(bin=name, binner=binner))
    contigs = pd.concat(members, ignore_index=True)[MEMBER_COLUMNS]
    return BinResults(count_suspects(pd.concat(tables), contigs), contigs)
