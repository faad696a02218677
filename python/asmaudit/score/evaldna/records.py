"""From one sequence's failing regions to REAPR's records of errors and warnings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from asmaudit.score.evaldna.failures import Check
from asmaudit.score.evaldna.inserts import Inserts
from asmaudit.score.evaldna.pileup import STRAY_SIGNS

ERROR_TYPES = ("FCD", "FCD_gap", "Frag_cov", "Frag_cov_gap")
# A region counts from 1, and a gap from 0. REAPR compares them as they are, and adds 1 more in its GFF.
Region = tuple[int, int]


def _merged(regions: Iterable[Region]) -> list[Region]:
    merged: list[Region] = []
    for first, last in sorted(regions):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return merged


def _overlapping(spans: np.ndarray, first: int, last: int) -> np.ndarray:
    """`spans` are in order, and do not overlap each other."""
    return spans[np.searchsorted(spans[:, 1], first) : np.searchsorted(spans[:, 0], last, side="right")]


@dataclass(frozen=True)
class Sequence:
    """`gaps` has each gap's first and last base; `strays` is as in a pileup, and `reference_id` is the BAM's."""

    length: int
    reference_id: int
    gaps: np.ndarray
    strays: np.ndarray
    inserts: Inserts

    def _error_type(self, plain: str, first: int, last: int) -> str | None:
        """Fragments cannot be expected near a sequence's end, or near a gap too long for them to span."""
        usual = self.inserts.usual
        if last <= usual or first + usual > self.length:
            return None
        if len(crossed := _overlapping(self.gaps, first, last)):
            return f"{plain}_gap" if crossed[0, 1] - crossed[0, 0] + 1 <= usual / 2 else None
        near = _overlapping(self.gaps, first - usual, last + usual)
        is_excused = first <= usual or last + usual > self.length or (near[:, 1] - near[:, 0] + 1 > usual / 2).any()
        return None if is_excused else plain

    def _is_link(self, first: int, last: int) -> bool:
        """Whether most of the region's stray mates lie in one other place."""
        longest = self.inserts.longest
        starts = self.strays[:, 0]
        near = self.strays[np.searchsorted(starts, first - longest) : np.searchsorted(starts, last)]
        if not len(mates := near[near[:, 1] > first, 2:]):
            return False
        width = (last - first + 2 * longest) // 2
        cells = mates[:, 0] << 32 | mates[:, 1] // width
        kinds, counts = np.unique(cells, return_counts=True)
        tallest = kinds[counts.argmax()]
        if 2 * (np.abs(cells - tallest) <= 1).sum() <= len(cells):
            return False
        centre = (tallest & 0xFFFFFFFF) * width + width // 2
        target = mates[(mates[:, 0] == tallest >> 32) & (np.abs(mates[:, 1] - centre) <= width), 1]
        is_here = tallest >> 32 == self.reference_id
        return not (is_here and target.min() <= last + longest and target.max() >= first - longest)

    def _stray_records(self, regions: list[Region]) -> Iterator[tuple[str, Region]]:
        pending = sorted(regions, reverse=True)
        while pending:
            first, last = pending.pop()
            if pending and pending[-1][0] <= last:
                last = pending.pop()[1]
            if self._is_link(first, last):
                yield "Link", (first, last)
            elif first > self.inserts.usual and last + self.inserts.usual < self.length:
                yield "Read_orientation", (first, last)

    def records(self, failing: list[tuple[int, int, int]]) -> list[tuple[str, int, int]]:
        """(type, start, end) as in REAPR's GFF, from (check, first, last) counted from 0."""
        regions = [
            _merged((first + 1, last + 1) for own, first, last in failing if own == check)
            for check in range(max(Check) + 1)
        ]
        found = [(self._error_type("Frag_cov", *region), region) for region in regions[Check.FRAGMENT_DEPTH]]
        over_gaps = np.array([region for kind, region in found if kind == "Frag_cov_gap"], int).reshape(-1, 2)
        found += [
            (self._error_type("FCD", first, last), (first, last))
            for first, last in regions[Check.FCD]
            if not len(_overlapping(over_gaps, first - 5, last + 5))
        ]
        found += [("Repeat", region) for region in regions[Check.REPEAT]]
        found += [("Low_score", region) for region in regions[Check.LOW_SCORE]]
        found += [("Read_cov", one) for one in regions[Check.READ_DEPTH] if not len(_overlapping(self.gaps, *one))]
        found += [
            ("Clip", (first - 1, last - 1))
            for first, last in regions[Check.CLIP]
            if 10 <= first < self.length - 10 and not len(_overlapping(self.gaps, first - 5, first + 5))
        ]
        found += self._stray_records([region for own in regions[:STRAY_SIGNS] for region in own])
        return sorted(((kind, first + 1, last + 1) for kind, (first, last) in found if kind), key=lambda one: one[1:])
