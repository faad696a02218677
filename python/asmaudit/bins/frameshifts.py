"""Noticing an unpolished assembly, whose indels cut genes short, so that the search misses many of them."""

import numpy as np

from asmaudit.bins.contents import Annotated

# In 16 genomes of as many classes, at most 3% of such genes were short. An indel in 3 kb made that 8-15%, and took
# about 6% off the completeness.
SHORT_SHARE, SOUND_SHARE, FRAMESHIFTED_SHARE = 0.8, 0.04, 0.08
EXPECTED_ONCE = 0.5
FRAMESHIFTED = "frameshifts have cut many genes short, so it would read as less complete than it is: polish it"


def count_short_genes(one: Annotated, family_bases: np.ndarray, once: np.ndarray) -> tuple[int, int]:
    """How many of its single-copy genes are well under their family's length, and of how many.

    A gene at either end of its contig is left out, since it may be cut by that.
    """
    contents, family = one
    is_inner = (np.diff(contents.contig, prepend=-1) == 0) & (np.diff(contents.contig, append=-1) == 0)
    is_judged = is_inner & (family >= 0) & (once[family] >= EXPECTED_ONCE)
    return int((contents.length < SHORT_SHARE * family_bases[family])[is_judged].sum()), int(is_judged.sum())


def is_frameshifted(short: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """Among few genes, the share must also be beyond what chance gives a sound bin."""
    by_chance = SOUND_SHARE * judged + 3 * np.sqrt(SOUND_SHARE * judged) + 1
    return np.asarray(short >= np.maximum(FRAMESHIFTED_SHARE * judged, by_chance))
