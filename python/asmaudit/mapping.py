"""Mapping short reads to an assembly."""

from collections.abc import Sequence
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.files import atomic, scratch
from asmaudit.programs import Command, run_piped

# The pipeline's copies of these are in main.nf and workflows/audit.nf; a test holds the two routes equal.
DEFAULT_MAPPER = "minimap2"
RESMICO_MAPPER = "bowtie2-defaults"
EVALDNA_MAPPER = "smalt"
MAPPERS = (DEFAULT_MAPPER, "bowtie2", EVALDNA_MAPPER)
BOWTIE2_OPTIONS = {
    "bowtie2": ["--maxins", "1000"],
    "bowtie2-defaults": [],
    "bowtie2-local": ["--local", "--maxins", "1000"],
}
# Without -I, a large assembly's index would come in parts, each mapped to apart. Under the preset's own -f,
# reads that end in a run of one base can take a hundred times longer.
MINIMAP2_OPTIONS = ["-ax", "sr", "-I", "1000G", "-f", "200,1000"]
LONG_READ_PRESETS = {"hifi": "map-hifi", "nanopore": "map-ont", "pacbio-clr": "map-pb"}
# minimap2 only warns of these, and maps what is left.
MINIMAP2_FAULTS = {
    "different number of records": "the mates' files hold unequal numbers of reads",
    "failed to parse": "a read cannot be parsed: the file is cut short or damaged",
}


def _smalt_command(names: list[str], work: Path, threads: int) -> Command:
    """The settings of REAPR's smaltmap, with EvalDNA's sampling of the insert size."""
    run_piped(["smalt", "index", "-k", 13, "-s", 2, "index", "assembly"], cwd=work)
    options: list[str | int] = ["-r", 0, "-x", "-y", "0.5", "-O", "-n", threads, "-f", "samsoft"]
    if len(names) == 2:
        run_piped(["smalt", "sample", "-u", 50, "-o", "inserts", "index", *names], cwd=work)
        options += ["-g", "inserts"]
    return ["smalt", "map", *options, "index", *names]


def map_reads(fasta: Path, reads: Sequence[Path], bam: Path, mapper: str = DEFAULT_MAPPER, threads: int = 1) -> str:
    """Write one run's reads (one file, or a pair) as a sorted, indexed BAM that keeps unmapped reads.

    For long reads, `mapper` is their platform. Returns the mapper's log.
    """
    from asmaudit.inputs.fasta import read_fasta, write_fasta
    from asmaudit.inputs.reads import plain_run

    with scratch(bam.parent) as work, atomic(bam) as partial:
        # Bowtie2 splits file names at commas and its wrapper hands them to a shell, so it sees only ours.
        if mapper in LONG_READ_PRESETS:
            (work / "reads_1").symlink_to(reads[0].resolve())
        else:
            plain_run(reads, work)
        names = sorted(path.name for path in work.iterdir())
        # Mappers read fewer forms of FASTA than we do.
        write_fasta(read_fasta(fasta), work / "assembly")
        align: Command
        target = partial.resolve()
        steps: list[Command] = [["samtools", "sort", "-l", "1", "-T", "sort", "-o", target]]
        if mapper == "minimap2":
            align = ["minimap2", *MINIMAP2_OPTIONS, "-t", threads, "assembly", *names]
        elif mapper in LONG_READ_PRESETS:
            options = ["-ax", LONG_READ_PRESETS[mapper], "-I", "1000G", "--secondary=no"]
            align = ["minimap2", *options, "-t", threads, "assembly", *names]
        elif mapper == "bwa":
            run_piped(["bwa", "index", "-p", "index", "assembly"], cwd=work)
            # A fixed batch size, or its estimate of the insert size would depend on the threads.
            align = ["bwa", "mem", "-K", 10_000_000, "-t", threads, "index", *names]
        elif mapper == EVALDNA_MAPPER:
            align = _smalt_command(names, work, threads)
            # SMALT prints its sampled insert sizes among the alignments. REAPR's duplicates are removed.
            steps = [["grep", "-v", "^#"], ["samtools", "sort", "-u", "-T", "sort"], ["samtools", "rmdup", "-", target]]
        else:
            run_piped(["bowtie2-build", "--quiet", "--threads", threads, "assembly", "index"], cwd=work)
            inputs = ["-1", names[0], "-2", names[1]] if len(names) == 2 else ["-U", names[0]]
            align = ["bowtie2", "--threads", threads, *BOWTIE2_OPTIONS[mapper], "-x", "index", *inputs]
        log = run_piped(align, *steps, cwd=work)
        if fault := next((fault for words, fault in MINIMAP2_FAULTS.items() if words in log), None):
            raise AuditError(f"{', '.join(map(str, reads))}: {fault}")
        run_piped(["samtools", "index", "-c", target, f"{bam.resolve()}.csi"])
    return log
