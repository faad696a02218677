"""A quick look at FASTQ files, before hours are spent on mapping them, and making them plain to a mapper."""

import gzip
import re
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median

from Bio.SeqIO.QualityIO import FastqGeneralIterator
from xopen import xopen

from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import require_file

# Limits on a library's median read length, a little outside the 100-250 that the models were trained on.
SHORTEST_READS, LONGEST_READS = 70, 320
SHORTEST_LONG_READS = 1000
PEEKED_READS = 1000
_UNREADABLE_BY_MAPPERS = (".bz2", ".xz", ".zst")
_MATE_SUFFIX = re.compile(r"[/._:-][1-3fr]$", re.IGNORECASE)
# Its title, bases and qualities.
Read = tuple[str, str, str]


def peek_fastq(path: Path, count: int) -> list[Read]:
    require_file(path)
    if path.suffix.lower() in _UNREADABLE_BY_MAPPERS:
        raise AuditError(f"{path}: reads must be plain or gzipped FASTQ, not {path.suffix}")
    try:
        with xopen(path, "rt", encoding="utf-8", threads=0) as handle:
            records = list(islice(FastqGeneralIterator(handle), count))
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AuditError(f"{path}: is not whole FASTQ ({error})") from error
    if not records:
        raise AuditError(f"{path}: is empty: it holds no reads")
    return records


def _first_names(path: Path) -> list[str]:
    records = peek_fastq(path, PEEKED_READS)
    if median(len(bases) for _, bases, _ in records) > LONGEST_READS:
        raise AuditError(f"{path}: most reads are over {LONGEST_READS} bp, so give it as long reads")
    return [title.partition(" ")[0] for title, _, _ in records]


def _are_mates(*names: str) -> bool:
    """Mates are told apart by a suffix such as /1, .1 or _1, or not at all."""
    return len({_MATE_SUFFIX.sub("", name) for name in names}) == 1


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
        if not _are_mates(first, second):
            raise AuditError(f"{mates[0]} and {mates[1]}: are not mates in one order ('{first}' faces '{second}')")


def _write_pairs(pairs: Iterable[tuple[Read, ...]], source: Path, targets: Sequence[Path]) -> None:
    with (
        xopen(targets[0], "wt", format="gz", threads=0) as first,
        xopen(targets[1], "wt", format="gz", threads=0) as second,
    ):
        for number, pair in enumerate(pairs):
            if not _are_mates(*(title.partition(" ")[0] for title, _, _ in pair)):
                raise AuditError(f"{source}: '{pair[0][0]}' is not followed by its mate. Give unpaired reads apart.")
            for handle, (_, bases, qualities) in zip((first, second), pair, strict=True):
                handle.write(f"@{number}\n{bases}\n+\n{qualities}\n")


def plain_run(mates: Sequence[Path], folder: Path) -> list[Path]:
    """A run of short reads as reads_1 and perhaps reads_2 in `folder`.

    They are links, unless the mates are interleaved or have names that mappers would not see as one.
    """
    names, targets = [_first_names(path) for path in mates], [folder / "reads_1", folder / "reads_2"]
    is_interleaved = (
        len(mates) == 1 and len(names[0]) > 3 and all(map(_are_mates, names[0][::2], names[0][1::2], strict=False))
    )
    if not is_interleaved and len({own[0].removesuffix("/1").removesuffix("/2") for own in names}) == 1:
        for path, target in zip(mates, targets, strict=False):
            target.symlink_to(path.resolve())
        return targets[: len(mates)]
    try:
        with ExitStack() as stack:
            files = [FastqGeneralIterator(stack.enter_context(xopen(path, "rt", threads=0))) for path in mates]
            _write_pairs(zip(files[0], files[-1], strict=True), mates[0], targets)
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AuditError(f"{mates[-1]}: is damaged, or the mates are unequal in number ({error})") from error
    return targets
