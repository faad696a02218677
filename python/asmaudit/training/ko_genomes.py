"""Whole genomes as DeepCheck's training sees them: each gene's place and KO, and the residues of all."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from asmaudit.bins.proteins import RESIDUES, TOTALS
from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import require_file
from asmaudit.training.gene_maps import GeneMaps, looks_whole
from asmaudit.training.proteomes import INTERGENIC_BASES

# About as many clusters as a reference collection has families.
GENOMES_PER_CLUSTER = 10
HELD_OUT_CLUSTERS = {"test": 0.12, "validation": 0.08}
# Genomes held out one by one, as the paper did. Their relatives are trained on.
RANDOM_TEST, RANDOM_SHARE = "test at random", 0.1
LENDERS = 4


@dataclass(frozen=True)
class KoGenomes:
    """`composition` has each genome's shares of RESIDUES, and `table` its `id`, `split` and `family`."""

    maps: GeneMaps
    composition: np.ndarray
    table: pd.DataFrame


def read_counts(path: Path) -> tuple[sparse.csr_array, np.ndarray]:
    """A SciPy sparse matrix, a row for each genome, and the KOs that follow TOTALS among its `feature_names`."""
    require_file(path)
    try:
        with np.load(path) as stored:
            names = stored["feature_names"]
        counts = sparse.csr_array(sparse.load_npz(path))
    except (KeyError, ValueError, OSError) as error:
        raise AuditError(
            f"{path}: is not a sparse matrix with `feature_names`, as docs/deepcheck.md describes"
        ) from error
    if "".join(names[: len(RESIDUES)]) != RESIDUES or len(names) != counts.shape[1]:
        raise AuditError(f"{path}: its columns must begin with the residues {RESIDUES}, their total and the proteins")
    return counts, names[len(TOTALS) :]


def split_by_clusters(present: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Counts carry no taxonomy, so clusters by the Jaccard distance of their KOs stand in for families."""
    shared = present @ present.T
    sizes = np.diag(shared)
    distances = squareform(1 - shared / (sizes[:, None] + sizes - shared), checks=False)
    wanted = max(len(present) // GENOMES_PER_CLUSTER, len(HELD_OUT_CLUSTERS) + 1)
    clusters = fcluster(linkage(distances, "average"), wanted, "maxclust")
    order = list(rng.permutation(np.unique(clusters)))
    split = np.where(rng.random(len(present)) < RANDOM_SHARE, RANDOM_TEST, "train")
    for name, share in HELD_OUT_CLUSTERS.items():
        split[np.isin(clusters, [order.pop() for _ in range(max(round(share * wanted), 1))])] = name
    return pd.DataFrame({"family": [f"cluster {number}" for number in clusters], "split": split})


class _Lenders:
    """Real genomes, whose gene order and gene lengths are lent to rows of counts."""

    def __init__(self, maps: GeneMaps, kos: np.ndarray) -> None:
        # The last column, which -1 indexes, is for genes with no KO.
        columns = maps.with_families(pd.Index(kos)).family
        owners = np.repeat(np.arange(len(maps.genomes)), np.diff(maps.first_gene))
        self.places = np.full((len(maps.genomes), len(kos) + 1), np.nan)
        shares = (np.arange(len(owners)) - maps.first_gene[owners]) / np.diff(maps.first_gene)[owners]
        self.places[owners, columns] = shares
        self.present = np.isfinite(self.places[:, :-1]).astype(np.float32)
        self.unnamed_places = [shares[(owners == owner) & (columns < 0)] for owner in range(len(maps.genomes))]
        lengths = maps.end - maps.start
        self.unnamed_lengths = lengths[columns < 0]
        typical = pd.Series(lengths).groupby(columns).median().reindex(range(len(kos)))
        self.lengths = typical.fillna(np.median(lengths[columns >= 0])).to_numpy()

    def lay_out(self, kos: np.ndarray, unnamed: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The genes' KOs and lengths, in order. Each KO lies where the likest lender that has it keeps it."""
        likest = np.argsort(-self.present[:, np.unique(kos)].sum(1) / np.sqrt(self.present.sum(1) + 1))[:LENDERS]
        places = np.full(len(kos), np.nan)
        for lender in likest:
            places = np.where(np.isnan(places), self.places[lender, kos], places)
        is_unplaced = np.isnan(places) | (np.diff(kos, prepend=-1) == 0)
        places[is_unplaced] = rng.random(is_unplaced.sum())
        # Genes with no KO crowd into islands, and so they do here.
        places = np.append(places, rng.choice(self.unnamed_places[likest[0]], unnamed) + rng.normal(0, 3e-4, unnamed))
        lengths = np.append(self.lengths[kos], rng.choice(self.unnamed_lengths, unnamed))
        order = np.argsort(places, kind="stable")
        return np.append(kos, np.full(unnamed, -1))[order], lengths[order]


def genomes_from_counts(path: Path, lenders: GeneMaps) -> KoGenomes:
    """The rows that look like whole genomes. Neither their split nor their gene order depends on a fit's seed."""
    counts, kos = read_counts(path)
    totals, ko_counts = counts[:, : len(TOTALS)].toarray(), counts[:, len(TOTALS) :].astype(np.int16).toarray()
    rows = np.flatnonzero(looks_whole(ko_counts, pd.DataFrame({"domain": [""] * len(totals), "status": "complete"})))
    rng = np.random.default_rng(0)
    present = ko_counts[rows][:, ko_counts.any(axis=0)] > 0
    table = split_by_clusters(present.astype(np.float32), rng).assign(id=[f"row {row}" for row in rows])
    lending, families, starts, ends = _Lenders(lenders, kos), [], [], []
    for row in rows:
        named = np.repeat(np.arange(len(kos), dtype=np.int16), ko_counts[row])
        residues, proteins = totals[row, len(RESIDUES) :]
        family, lengths = lending.lay_out(named, max(proteins - len(named), 0), rng)
        lengths = np.round(lengths * 3 * residues / lengths.sum()).astype(np.int32)
        families.append(family.astype(np.int16))
        ends.append(np.cumsum(lengths + INTERGENIC_BASES, dtype=np.int32))
        starts.append(ends[-1] - lengths)
    first_gene = np.cumsum([0, *map(len, families)])
    maps = GeneMaps(table["id"].to_numpy(str), kos, first_gene, *map(np.concatenate, (starts, ends, families)))
    return KoGenomes(maps, totals[rows, : len(RESIDUES)] / totals[rows, len(RESIDUES), None], table)
