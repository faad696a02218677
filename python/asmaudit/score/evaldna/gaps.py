"""Scaffold gaps. To REAPR, a single N is one."""

import numpy as np

from asmaudit.inputs.assembly import Assembly
from asmaudit.inputs.bases import UNKNOWN

BLOCK = 1_000_000


def find_gaps(assembly: Assembly, contig: int) -> np.ndarray:
    """The first and last base of each run of N."""
    length, edges, was_gap = int(assembly.lengths[contig]), [np.zeros(0, np.int64)], False
    for start in range(0, length, BLOCK):
        is_gap = assembly.codes(contig, start, min(start + BLOCK, length)) == UNKNOWN
        edges.append(start + np.flatnonzero(np.diff(is_gap, prepend=was_gap)))
        was_gap = is_gap[-1]
    return np.asarray(np.concatenate([*edges, np.full(int(was_gap), length)]).reshape(-1, 2) - [0, 1])
