"""An assembly held on disk, one byte a base, so that memory does not grow with it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asmaudit.inputs.bases import Codes, encode
from asmaudit.inputs.fasta import read_checked

# As Unicycler, metaMDBG, Canu and NCBI write it, or in the name, as miniasm and hifiasm do. Flye's FASTA does not say.
_CIRCLE = re.compile(r"circular[=-](true|yes|y)\b|topology=circular|\scircular(\s|$)|^\S*tg\d{6}c\b", re.IGNORECASE)


@dataclass(frozen=True)
class Assembly:
    path: Path
    names: list[str]
    lengths: np.ndarray
    offsets: np.ndarray
    descriptor: int
    is_called_circle: list[bool]

    def codes(self, contig: int, start: int, end: int) -> Codes:
        """Safe to call from several threads."""
        return np.frombuffer(os.pread(self.descriptor, end - start, self.offsets[contig] + start), np.uint8)


@contextmanager
def open_assembly(fasta: Path, work: Path) -> Iterator[Assembly]:
    """Check the FASTA and unpack it into the scratch folder `work`."""
    names, lengths, circles = [], [], []
    with (work / "bases").open("w+b") as store:
        for header, sequence in read_checked(fasta):
            names.append(header.split()[0])
            circles.append(bool(_CIRCLE.search(header)))
            lengths.append(len(sequence))
            store.write(encode(sequence).data)
        store.flush()
        yield Assembly(fasta, names, np.array(lengths), np.cumsum([0, *lengths]), store.fileno(), circles)
