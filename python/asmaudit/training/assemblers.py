"""Running real assemblers."""

from collections.abc import Sequence
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta
from asmaudit.programs import run_piped

_METASPADES = "spades.py --meta --phred-offset 33"
# Each assembler's command, its option for k-mer lengths, and the file that it leaves.
# `--min-count 1` and `--only-assembler` are ResMiCo's settings.
ASSEMBLERS = {
    "megahit": ("megahit", "--k-list", "final.contigs.fa"),
    "megahit-min-count-1": ("megahit --min-count 1 --min-contig-len 1000", "--k-list", "final.contigs.fa"),
    "metaspades": (f"{_METASPADES} --only-assembler", "-k", "scaffolds.fasta"),
    "metaspades-contigs": (f"{_METASPADES} --only-assembler", "-k", "contigs.fasta"),
    "metaspades-default": (_METASPADES, "-k", "scaffolds.fasta"),
}


def assemble(setting: str, reads: Sequence[Path], parent: Path, threads: int) -> list[tuple[str, str]]:
    """An assembler's untouched output, as (name, sequence). `megahit.k21-41` is `megahit` with those k-mer lengths."""
    assembler, _, lengths = setting.partition(".k")
    if assembler not in ASSEMBLERS:
        raise AuditError(f"{assembler}: is not one of the assemblers {', '.join(ASSEMBLERS)}")
    command, option, result = ASSEMBLERS[assembler]
    words = command.split() + ([option, lengths.replace("-", ",")] if lengths else [])
    first, second = (path.resolve() for path in reads)
    with scratch(parent) as work:
        run_piped([*words, "-t", threads, "-1", first, "-2", second, "-o", work / "out"])
        return list(read_fasta(work / "out" / result))
