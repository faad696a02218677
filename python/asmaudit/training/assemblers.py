"""Running real assemblers."""

from collections.abc import Sequence
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import LONG_READ_PRESETS
from asmaudit.programs import run_piped

_SPADES = "spades.py --phred-offset 33"
_METASPADES = f"{_SPADES} --meta"
_VELVET = "velvet"
# Each assembler's command, its option for k-mer lengths, and the file that it leaves.
# `--min-count 1` and `--only-assembler` are ResMiCo's settings. Velvet is here for its many wrong scaffolds.
ASSEMBLERS = {
    "megahit": ("megahit", "--k-list", "final.contigs.fa"),
    "megahit-min-count-1": ("megahit --min-count 1 --min-contig-len 1000", "--k-list", "final.contigs.fa"),
    "metaspades": (f"{_METASPADES} --only-assembler", "-k", "scaffolds.fasta"),
    "metaspades-contigs": (f"{_METASPADES} --only-assembler", "-k", "contigs.fasta"),
    "metaspades-default": (_METASPADES, "-k", "scaffolds.fasta"),
    "spades": (f"{_SPADES} --only-assembler", "-k", "scaffolds.fasta"),
    _VELVET: ("velvetg out -exp_cov auto -cov_cutoff auto -min_contig_lgth 200", "", "contigs.fa"),
}


class NothingAssembledError(AuditError):
    """The reads were too shallow or too short."""


_WTDBG_PRESETS = {"hifi": "ccs", "nanopore": "ont", "pacbio-clr": "rs"}


def _wtdbg(reads: Path, platform: str, work: Path, threads: int) -> Path:
    # The presets would drop reads under 5 kb.
    options = f"-x {_WTDBG_PRESETS[platform]} -L 1500 -g 1m -t {threads} -fo out"
    run_piped(["wtdbg2", *options.split(), "-i", reads], cwd=work)
    run_piped(["wtpoa-cns", "-t", threads, "-i", "out.ctg.lay.gz", "-fo", "out.fa"], cwd=work)
    return work / "out.fa"


def _miniasm(reads: Path, platform: str, work: Path, threads: int) -> Path:
    """Miniasm leaves the reads' own errors in, so Racon polishes it once."""
    overlap = "-x ava-pb -k 25 -w 20" if platform == "hifi" else "-x ava-ont"
    run_piped(["minimap2", *overlap.split(), "-t", threads, "-o", "overlaps.paf", reads, reads], cwd=work)
    with (work / "graph.gfa").open("wb") as graph:
        run_piped(["miniasm", "-f", reads, "overlaps.paf"], stdout=graph, cwd=work)
    rows = (line.split("\t") for line in (work / "graph.gfa").read_text().splitlines())
    write_fasta(((row[1], row[2]) for row in rows if row[0] == "S"), work / "raw.fa")
    if not (work / "raw.fa").stat().st_size:
        raise NothingAssembledError(f"miniasm made no contig of {reads}")
    if platform == "hifi":
        return work / "raw.fa"
    run_piped(
        ["minimap2", "-x", LONG_READ_PRESETS[platform], "-t", threads, "-o", "raw.paf", "raw.fa", reads], cwd=work
    )
    with (work / "polished.fa").open("wb") as polished:
        run_piped(["racon", "-t", threads, "-q", 0, reads, "raw.paf", "raw.fa"], stdout=polished, cwd=work)
    return work / "polished.fa"


_FLYE_READS = {"hifi": "--pacbio-hifi", "nanopore": "--nano-hq", "pacbio-clr": "--pacbio-raw"}


def _flye(reads: Path, platform: str, work: Path, threads: int) -> Path:
    run_piped(["flye", "--meta", _FLYE_READS[platform], reads, "-t", threads, "-o", "out"], cwd=work)
    return work / "out" / "assembly.fasta"


LONG_READ_ASSEMBLERS = {"flye": _flye, "wtdbg": _wtdbg, "miniasm": _miniasm}


def assemble(setting: str, reads: Sequence[Path], parent: Path, threads: int) -> list[tuple[str, str]]:
    """An assembler's untouched output, as (name, sequence). `megahit.k21-41` is `megahit` with those k-mer lengths.

    A long-read assembler is followed by the platform, as in `miniasm.hifi`.
    """
    name, _, platform = setting.partition(".")
    if name in LONG_READ_ASSEMBLERS:
        with scratch(parent) as work:
            return list(read_fasta(LONG_READ_ASSEMBLERS[name](reads[0].resolve(), platform, work, threads)))
    assembler, _, lengths = setting.partition(".k")
    if assembler not in ASSEMBLERS:
        raise AuditError(f"{assembler}: is not one of the assemblers {', '.join(ASSEMBLERS)}")
    command, option, result = ASSEMBLERS[assembler]
    first, second = (path.resolve() for path in reads)
    with scratch(parent) as work:
        if assembler == _VELVET:
            run_piped(["velveth", "out", lengths, "-shortPaired", "-fastq", "-separate", first, second], cwd=work)
            run_piped(command.split(), cwd=work)
        else:
            words = command.split() + ([option, lengths.replace("-", ",")] if lengths else [])
            run_piped([*words, "-t", threads, "-1", first, "-2", second, "-o", work / "out"])
        return list(read_fasta(work / "out" / result))
