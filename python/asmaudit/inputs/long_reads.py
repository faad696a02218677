"""A quick look at a file of long reads: whether it is one, and which platform made it."""

import re
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from asmaudit.errors import AuditError
from asmaudit.inputs.bins import is_fasta_name
from asmaudit.inputs.fasta import read_records
from asmaudit.inputs.reads import SHORTEST_LONG_READS, peek_fastq

HIFI, NANOPORE, PACBIO_CLR = PLATFORMS = ("hifi", "nanopore", "pacbio-clr")
# nf-core/mag's names.
_OTHER_NAMES = {"pacbio-hifi": HIFI, "oxford-nanopore": NANOPORE, "oxford-nanopore-hq": NANOPORE, "ont": NANOPORE}
PEEKED_READS = 200
MOST_HIFI_ERRORS = 0.007


def platform_named(text: str) -> str:
    name = text.lower().replace("_", "-")
    if (name := _OTHER_NAMES.get(name, name)) not in PLATFORMS:
        raise AuditError(f"{text}: is not one of the platforms {', '.join(PLATFORMS)}")
    return name


def guess_platform(path: Path) -> str:
    """From the first reads' names, or else their qualities. A file that is not of long reads is refused."""
    if is_fasta_name(path.name):
        reads = [(title, bases, "") for title, bases in islice(read_records(path), PEEKED_READS)]
    else:
        reads = peek_fastq(path, PEEKED_READS)
    if not reads or median(len(bases) for _, bases, _ in reads) < SHORTEST_LONG_READS:
        raise AuditError(f"{path}: is given as long reads, but most are under {SHORTEST_LONG_READS} bp")
    title, qualities = reads[0][0], np.frombuffer("".join(read[2] for read in reads).encode(), np.uint8) - 33.0
    if re.match(r"\S+/\d+/ccs", title):
        return HIFI
    # A subread is named by its place in the polymerase's read, and newer instruments give it no qualities.
    if re.match(r"\S+/\d+/\d+_\d+", title) or (len(qualities) and not qualities.any()):
        return PACBIO_CLR
    return HIFI if len(qualities) and np.mean(10 ** (-qualities / 10)) <= MOST_HIFI_ERRORS else NANOPORE
