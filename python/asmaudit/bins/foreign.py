"""Signs that a bin's contigs are not all of one genome.

A contig alone holds too few genes to judge. So contigs are grouped by their codons, at three scales, and each is
judged by its groups: another genome's contigs repeat the bin's single-copy genes, and an island's do not.
"""

import numpy as np
import pandas as pd

from asmaudit.bins.contents import Contents

GROUP_COUNTS = (2, 4, 8)
COMPONENTS = 8
# A contig with this many codons weighs half as much as a very long one.
HALF_WEIGHT_CODONS = 1500
UNIVERSAL_SHARE = 0.6
CONTIG_FEATURES = 9 * (2 + len(GROUP_COUNTS)) + 4 + 4 * len(GROUP_COUNTS)
# Each is an amount, so that an empty bin has none of any.
REPETITION = (
    *("equal_genes", "alike_genes", "equal_contigs", "alike_contigs"),
    *("single_copy_genes", "doubled_single_copy", "equal_single_copy", "alike_single_copy"),
    *("universal_genes", "doubled_universal"),
)


def _surplus(contents: Contents) -> np.ndarray:
    """For each gene and sketch, its share of the surplus copies on other contigs: a half if there are two."""
    shares = np.zeros(contents.sketches.T.shape)
    for share, sketch in zip(shares, contents.sketches.T, strict=True):
        # Few genes have a twin, and only they are looked at closely.
        twins = np.flatnonzero(pd.Index(sketch).duplicated(keep=False))
        places, gene_place = np.unique(
            sketch[twins].astype(np.int64) << 31 | contents.contig[twins], return_inverse=True
        )
        _, place_kind, holders = np.unique(places >> 31, return_inverse=True, return_counts=True)
        share[twins] = 1 - 1 / holders[place_kind][gene_place]
    return np.column_stack([shares[0], np.mean(shares[1:], axis=0)])


class GeneSigns:
    """`family` is -1 for a gene with no hit. The other arrays give each family's chance of being in the bin's
    genome, of being there exactly once, and of being exactly once in any genome."""

    def __init__(
        self, contents: Contents, family: np.ndarray, expected: np.ndarray, once: np.ndarray, anywhere: np.ndarray
    ) -> None:
        self.contents, self.is_hit = contents, family >= 0
        self.expected, self.once = expected[family] * self.is_hit, once[family] ** 2 * self.is_hit
        self.universal = (anywhere[family] >= UNIVERSAL_SHARE) * self.once
        self.copies = np.bincount(family + 1)[family + 1]
        self.surplus = _surplus(contents)

    def _by_contig(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.contents.contig, values)

    def repetition(self) -> np.ndarray:
        """REPETITION. A transposon has twins here and there, and a second copy has them along whole contigs."""
        length, doubled = self.contents.length, 1 - 1 / self.copies
        bases, genes = self._by_contig(length), self._by_contig(np.ones(len(length)))
        twinned = [self._by_contig(length * (share > 0)) for share in self.surplus.T]
        along_contigs = [bases @ ((own > 0.5 * bases) & (genes > 1)) / 2 for own in twinned]
        single_copy = [self.once.sum(), self.once @ doubled, *(self.once @ self.surplus)]
        return np.array(
            [*(length @ self.surplus), *along_contigs, *single_copy, self.universal.sum(), self.universal @ doubled]
        )

    def contig_sums(self) -> np.ndarray:
        is_doubled = self.copies > 1
        signs = (
            *(self.contents.length, np.ones(len(is_doubled)), self.is_hit),
            *(self.universal, self.universal * is_doubled, self.once, self.once * is_doubled),
            *(self.expected, self.is_hit * (1 - self.expected) ** 4, self.surplus[:, 1]),
        )
        return np.column_stack([self._by_contig(sign) for sign in signs])


def _rates(sums: np.ndarray, all_bases: float) -> np.ndarray:
    bases, genes, hits, universal, doubled_universal, once, doubled_once, expected, unexpected, twinned = sums.T
    return np.column_stack(
        [
            *(np.log((bases + 100) / all_bases), np.log1p(universal), np.log1p(once), (hits + 1) / (genes + 2)),
            *(doubled_universal / (universal + 1), doubled_once / (once + 1), twinned / (genes + 1)),
            *(expected / (hits + 1), unexpected / (hits + 1)),
        ]
    )


def _centres(points: np.ndarray, weights: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    members = (groups == np.arange(count)[:, None]) * weights
    return np.asarray(members @ points / (members.sum(axis=1, keepdims=True) + 1e-9))


def _groupings(points: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """K-means for each of GROUP_COUNTS, by splitting the widest group along its main axis. It draws no lots."""
    groups, found = np.zeros(len(points), int), []
    for count in range(2, GROUP_COUNTS[-1] + 1):
        offsets = points - _centres(points, weights, groups, count - 1)[groups]
        is_split = groups == np.bincount(groups, weights * (offsets**2).sum(axis=1)).argmax()
        axis = np.linalg.eigh(offsets[is_split].T * weights[is_split] @ offsets[is_split])[1][:, -1]
        groups = np.where(is_split & (offsets @ axis > 0), count - 1, groups)
        if count in GROUP_COUNTS:
            for _ in range(4):
                centres = _centres(points, weights, groups, count)
                groups = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
            found.append(groups)
    return found


def _log_distance(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(((one - other) ** 2).sum(axis=-1) + 1e-4))


def _codon_points(codons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each contig's place in the main components of codon usage, and its weight."""
    totals = codons.sum(axis=1)
    # Roots of shares, in which chance moves every codon about as far.
    usage = np.sqrt((codons + 0.25) / (totals[:, None] + 16))
    weights = totals / (totals + HALF_WEIGHT_CODONS)
    usage -= np.average(usage, axis=0, weights=totals + 1)
    return usage @ np.linalg.eigh(usage.T * weights @ usage)[1][:, -COMPONENTS:], weights


def contig_reasons(signs: GeneSigns, chances: np.ndarray) -> pd.DataFrame:
    """For each contig, in which ways it stands out from those that the `chances` of being foreign leave."""
    bases, _, hits, _, _, _, doubled, _, unexpected, _ = signs.contig_sums().T
    points, own = _codon_points(signs.contents.codons)[0], bases * (1 - chances) + 1e-9
    distances = _log_distance(points, np.average(points, axis=0, weights=own))
    return pd.DataFrame(
        {
            "composition": distances > np.quantile(distances, 0.9, weights=own, method="inverted_cdf"),
            "doubled single-copy genes": doubled >= 0.5,
            "genes that its relatives lack": unexpected
            >= np.maximum(1, 2 * hits * (own @ (unexpected / (hits + 1))) / own.sum()),
        }
    )


def contig_features(signs: GeneSigns) -> np.ndarray:
    """A row of CONTIG_FEATURES for each contig."""
    sums, totals = signs.contig_sums(), signs.contents.codons.sum(axis=1)
    points, weights = _codon_points(signs.contents.codons)
    all_bases, distance, size = sums[:, 0].sum(), _log_distance(points, np.median(points, axis=0)), np.log1p(totals)
    whole = [*_rates(sums.sum(axis=0, keepdims=True), all_bases)[0], np.median(distance), np.median(size)]
    columns = [_rates(sums, all_bases), np.tile(whole, (len(sums), 1)), distance, size]
    for count, groups in zip(GROUP_COUNTS, _groupings(points, weights), strict=True):
        centres, group_sums = _centres(points, weights, groups, count), (groups == np.arange(count)[:, None]) @ sums
        largest, spread = centres[group_sums[:, 0].argmax()], _log_distance(points, centres[groups])
        typical = _centres(spread[:, None], weights, groups, count)[groups]
        columns += [_rates(group_sums, all_bases)[groups], spread, typical]
        columns += [_log_distance(centres, largest)[groups], _log_distance(points, largest)]
    return np.column_stack(columns)
