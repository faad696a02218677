"""Running real assemblers."""

from collections.abc import Sequence
from pathlib import Path

from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta
from asmaudit.programs import run_piped

# Each assembler's command and the file that it leaves. `--min-count 1` is ResMiCo's setting.
ASSEMBLERS = {
    "megahit": ("megahit", "final.contigs.fa"),
    "megahit-min-count-1": ("megahit --min-count 1 --min-contig-len 1000", "final.contigs.fa"),
    "metaspades": ("spades.py --meta --only-assembler --phred-offset 33", "scaffolds.fasta"),
}


def assemble(assembler: str, reads: Sequence[Path], threads: int) -> list[tuple[str, str]]:
    """The assembler's untouched output, as (name, sequence)."""
    command, result = ASSEMBLERS[assembler]
    first, second = (path.resolve() for path in reads)
    with scratch(first.parent) as work:
        run_piped([*command.split(), "-t", threads, "-1", first, "-2", second, "-o", work / "out"])
        return list(read_fasta(work / "out" / result))
