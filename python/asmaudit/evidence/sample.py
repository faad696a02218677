"""An assembly and the alignments of its reads, checked and open for kernels to read."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.evidence.htslib import Reader
from asmaudit.evidence.library import estimate_library
from asmaudit.evidence.store import Library
from asmaudit.files import scratch
from asmaudit.inputs.alignments import prepare_alignments
from asmaudit.inputs.assembly import Assembly, open_assembly


@dataclass(frozen=True)
class OpenSample:
    assembly: Assembly
    readers: list[Reader]
    libraries: list[Library]


@contextmanager
def open_sample(fasta: Path, bams: Sequence[Path], parent: Path, threads: int) -> Iterator[OpenSample]:
    """`bams` has one file for each library. What must be unpacked or sorted goes into scratch space in `parent`."""
    for number, bam in enumerate(bams):
        if bam.resolve() in map(Path.resolve, bams[:number]):
            raise AuditError(f"{bam}: is given twice, which would double its depth")
    with ExitStack() as stack:
        work = stack.enter_context(scratch(parent))
        assembly = stack.enter_context(open_assembly(fasta, work))
        prepared = [prepare_alignments(bam, assembly, work / str(number), threads) for number, bam in enumerate(bams)]
        readers = [stack.enter_context(Reader(alignments)) for alignments in prepared]
        yield OpenSample(assembly, readers, [estimate_library(reader, assembly) for reader in readers])
