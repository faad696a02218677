"""A sample's inputs, however they were named, and the check that comes before any work."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.inputs.alignments import check_alignments
from asmaudit.inputs.binning import read_binning
from asmaudit.inputs.bins import Bin, check_bins
from asmaudit.inputs.fasta import read_fasta
from asmaudit.inputs.long_reads import guess_platform, platform_named
from asmaudit.inputs.reads import check_reads


@dataclass
class Sample:
    """Each of `runs` is one FASTQ file or a pair, to be mapped."""

    name: str
    compare: str = ""
    assembly: Path | None = None
    runs: list[list[Path]] = field(default_factory=list)
    bams: list[Path] = field(default_factory=list)
    bins: list[Bin] = field(default_factory=list)
    coverage_bams: list[Path] = field(default_factory=list)
    # Each file of long reads, and its platform. One that is not named is filled in when the file is checked.
    long_runs: dict[Path, str] = field(default_factory=dict)
    # The assembly's length, once it has been checked.
    bases: int = 0

    @property
    def libraries(self) -> int:
        return len(self.runs) + len(self.long_runs) + len(self.bams)

    @property
    def results(self) -> list[str]:
        """The files that its inputs give under any model."""
        given = {"assembly": self.assembly, "reads": self.libraries, "bins": self.bins}
        return [name for kind, names in outputs.RESULTS_OF.items() if given[kind] for name in names]


@contextmanager
def noting(faults: list[str], prefix: str = "") -> Iterator[None]:
    """Add the block's fault to `faults` and go on, so that users learn of all of them at once."""
    try:
        yield
    except (AuditError, OSError) as error:
        faults.append(f"{prefix}{error}")


def find_faults(sample: Sample) -> list[str]:
    """What is wrong inside a bin is left for its status: one bad bin must not stop the rest."""
    faults: list[str] = []
    contigs: dict[str, int] = {}
    if sample.assembly:
        with noting(faults):
            contigs = {name: len(sequence) for name, sequence in read_fasta(sample.assembly)}
            sample.bases = sum(contigs.values())
    elif sample.runs or sample.bams or sample.coverage_bams or sample.long_runs:
        faults.append("reads or a BAM need the assembly that they built")
    for table in sorted({one.path for one in sample.bins if one.part}):
        named = {contig for own in read_binning(table).values() for contig in own}
        if not sample.assembly:
            faults.append(f"{table}: names contigs, so the assembly that holds them is needed too")
        elif contigs and (absent := named - contigs.keys()):
            faults.append(f"{table}: names the contig '{min(absent)}', which {sample.assembly} lacks")
    for bam in [*sample.bams, *sample.coverage_bams]:
        with noting(faults):
            check_alignments(bam, sample.assembly or Path(), contigs)
    for mates in sample.runs:
        with noting(faults):
            check_reads(mates)
    for path, platform in sample.long_runs.items():
        with noting(faults):
            guessed = guess_platform(path)
            sample.long_runs[path] = platform_named(platform) if platform else guessed
    files = [
        path
        for paths in [*sample.runs, sample.bams, sample.coverage_bams, sample.long_runs]
        for path in dict.fromkeys(paths)
    ]
    places = [path.resolve() for path in files]
    faults += [
        f"{path}: is given twice, which would double its depth"
        for number, path in enumerate(files)
        if places[number] in places[:number]
    ]
    with noting(faults):
        check_bins(sample.bins)
    return faults
