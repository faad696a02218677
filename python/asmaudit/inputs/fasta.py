"""Reading and checking FASTA."""

import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser
from numpy.typing import ArrayLike
from xopen import xopen

from asmaudit.errors import AuditError
from asmaudit.files import atomic

_NUCLEOTIDES = b"ACGTRYSWKMBDHVN"
# Memory grows with the first two. BAM cannot place a read much past the third.
MOST_BASES, MOST_CONTIGS, LONGEST_CONTIG = 10**10, 10**7, 2 * 10**9


class FastaError(AuditError):
    """Fatal for an assembly; for a bin, `reason` becomes its status."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def require_file(path: Path) -> None:
    if not path.exists():
        raise AuditError(f"{path}: no such file")
    if path.is_dir():
        raise AuditError(f"{path}: is a folder, not a file")


def read_records(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (header, sequence) from plain or compressed FASTA of any alphabet."""
    require_file(path)
    try:
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as handle:
            first = next((line for line in handle if line.strip()), ">")
            if not first.startswith(">"):
                kind = "is FASTQ, not FASTA" if first.startswith("@") else "is not FASTA (no '>' header)"
                raise FastaError(path, kind)
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as handle:
            yield from SimpleFastaParser(handle)
    except UnicodeDecodeError as error:
        raise FastaError(path, "is not FASTA (not UTF-8 text)") from error
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        raise FastaError(path, "cannot be read to its end: it is cut short, damaged or not permitted") from error


def read_fasta(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (name, upper-case sequence)."""
    return ((header.split()[0], sequence) for header, sequence in read_checked(path))


def read_checked(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (header, upper-case sequence) from plain or compressed FASTA, refusing what would give wrong numbers."""
    seen: set[str] = set()
    bases = 0
    require_file(path)
    too_large = FastaError(path, f"is over the limit of {MOST_BASES:,} bases or bytes: drop its shortest contigs")
    if path.stat().st_size > MOST_BASES:
        raise too_large
    for header, sequence in read_records(path):
        if (bases := bases + len(sequence)) > MOST_BASES:
            raise too_large
        if len(seen) == MOST_CONTIGS:
            raise FastaError(path, f"is over the limit of {MOST_CONTIGS:,} contigs: drop the shortest")
        if len(sequence) > LONGEST_CONTIG:
            raise FastaError(path, f"has a contig over the limit of {LONGEST_CONTIG:,} bases")
        if not header.strip():
            raise FastaError(path, f"has no name after the '>' of record {len(seen) + 1}")
        name = header.split()[0]
        if name in seen:
            raise FastaError(path, f"has the duplicate contig name '{name}' (a name ends at the first space)")
        seen.add(name)
        sequence = sequence.upper()
        if strangers := sequence.encode().translate(None, _NUCLEOTIDES):
            letter = strangers.decode()[0]
            hint = "; this looks like protein" if letter in "EFILPQ" else ""
            raise FastaError(path, f"has {letter!r} in contig '{name}', which is not a DNA base{hint}")
        yield header, sequence
    if not bases:
        raise FastaError(path, "is empty: it holds no sequence")


def holds_protein(path: Path) -> bool:
    """Judged by the first records. A third of a protein's letters stand for no base, even an ambiguous one."""
    letters = "".join(sequence[:1000] for _, sequence in islice(read_records(path), 10)).upper()
    return sum(map(letters.count, "EFILPQ")) > 0.1 * len(letters)


def read_proteins(path: Path) -> list[str]:
    """Upper-case sequences without their final stop. Their names play no part."""
    proteins = [sequence.upper().rstrip("*.") for _, sequence in read_records(path)]
    if stranger := re.search("[^A-Z*]", "".join(proteins)):
        raise FastaError(path, f"has {stranger[0]!r} in a protein, which is not an amino acid")
    return list(filter(None, proteins))


def write_fasta(records: Iterable[tuple[str, str]], path: Path) -> None:
    """Write records atomically, gzipped if the name ends in .gz."""
    with atomic(path) as partial, xopen(partial, "wt", encoding="utf-8", threads=0) as handle:
        for name, sequence in records:
            handle.write(f">{name}\n{sequence}\n")


def n50(lengths: ArrayLike) -> int:
    descending = np.sort(lengths)[::-1]
    return int(descending[np.searchsorted(np.cumsum(descending), descending.sum() / 2)])
