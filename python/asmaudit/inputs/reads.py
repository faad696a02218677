"""A quick look at FASTQ files, before hours are spent on mapping them."""

import gzip
import re
import zlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median

from Bio.SeqIO.QualityIO import FastqGeneralIterator
from xopen import xopen

from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import require_file

# Limits on a library's median read length, a little outside the 100-250 that the models were trained on.
SHORTEST_READS, LONGEST_READS = 70, 320
PEEKED_READS = 1000
_UNREADABLE_BY_MAPPERS = (".bz2", ".xz", ".zst")


def _first_names(path: Path) -> list[str]:
    require_file(path)
    if path.suffix.lower() in _UNREADABLE_BY_MAPPERS:
        raise AuditError(f"{path}: reads must be plain or gzipped FASTQ, not {path.suffix}")
    try:
        with xopen(path, "rt", encoding="utf-8", threads=0) as handle:
            records = list(islice(FastqGeneralIterator(handle), PEEKED_READS))
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AuditError(f"{path}: is not whole FASTQ ({error})") from error
    if not records:
        raise AuditError(f"{path}: is empty: it holds no reads")
    if median(len(bases) for _, bases, _ in records) > LONGEST_READS:
        raise AuditError(f"{path}: reads longer than {LONGEST_READS} bp are not supported")
    return [title.partition(" ")[0] for title, _, _ in records]


def check_reads(mates: Sequence[Path]) -> None:
    """Check one sequencing run: a single file, or two that hold the same pairs in the same order."""
    if len(mates) > 2:
        raise AuditError(f"{mates[2]}: a run is one FASTQ file or a pair. Several runs need a sample sheet, or BAMs.")
    names = [_first_names(path) for path in mates]
    if len(mates) == 1:
        return
    if mates[0].samefile(mates[1]):
        raise AuditError(f"{mates[0]}: is given as both mates")
    for first, second in zip(*names, strict=False):
        # Mates are told apart by a suffix such as /1, .1 or _1, or not at all.
        if len({re.sub(r"[/._:-][1-3fr]$", "", name, flags=re.IGNORECASE) for name in (first, second)}) > 1:
            raise AuditError(f"{mates[0]} and {mates[1]}: are not mates in one order ('{first}' faces '{second}')")
