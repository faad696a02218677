"""Running real assemblers."""

from collections.abc import Sequence
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta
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


def assemble(setting: str, reads: Sequence[Path], parent: Path, threads: int) -> list[tuple[str, str]]:
    """An assembler's untouched output, as (name, sequence). `megahit.k21-41` is `megahit` with those k-mer lengths."""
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
