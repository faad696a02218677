#!/usr/bin/env python3
"""Time and memory at three sizes of input. Each measurement is kept in WORK, so a rerun goes on where one stopped."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from speed import measure_cost, remembered

from asmaudit.cli.runner import new_app, run_app
from asmaudit.files import atomic
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.programs import run_piped

app = new_app(__doc__)

PIPELINE = Path(__file__).absolute().parent.parent
INPUTS = "../contigs.fa ../reads.bam"
# Those that need an earlier audit read the one that `contigs` left.
COMMANDS = {
    "contigs": f"asmaudit contigs {INPUTS} --outdir ../audit",
    "evidence": f"asmaudit evidence {INPUTS} --outdir out",
    "score": f"asmaudit score {INPUTS} --outdir out",
    "explain": f"asmaudit explain {INPUTS} --outdir out",
    "repair": "asmaudit repair ../contigs.fa ../audit --outdir out",
    "rank": "asmaudit rank ../audit --outdir out",
    "run": "asmaudit run --assembly ../contigs.fa --bam ../reads.bam --outdir out",
}
IN_PYTHON = "from asmaudit.audit import *; audit_contigs('../contigs.fa', '../reads.bam', 'out', threads=2)"
CONTIGS_PER_MB = 200
SMALL_BIN, FRAGMENT = 150_000, 10_000


def _measure(name: str, words: Sequence[str | Path], folder: Path) -> None:
    cost = remembered(name, folder, lambda work: measure_cost(words, work))
    print(folder.name, name, *(f"{value:.1f}" for value in cost), sep="\t", flush=True)


@app.command()
def commands(work: Path, megabases: str = "1,10,100") -> None:
    """Random assemblies of 5 kb contigs at 8x, through the command, Python and the pipeline."""
    print("input\tcommand\twall_s\tcpu_s\tpeak_mb")
    _measure("--help", ["asmaudit", "--help"], work / "none")
    for size in map(int, megabases.split(",")):
        if not (folder := work / f"{size} Mb").exists():
            with atomic(folder) as partial:
                # In a process of its own, or its memory would count as that of the commands forked later.
                sizes = f"--megabases {size} --contigs {size * CONTIGS_PER_MB} --depth 8"
                run_piped([sys.executable, Path(__file__).with_name("large_assembly.py"), partial, *sizes.split()])
                (partial / "sheet.csv").write_text("sample,assembly,bam\none,contigs.fa,reads.bam\n")
        for name, command in COMMANDS.items():
            _measure(name, command.split(), folder)
        _measure("audit_contigs", [sys.executable, "-c", IN_PYTHON], folder)
        _measure("pipeline", ["nextflow", "run", PIPELINE, "--input", "../sheet.csv"], folder)


@app.command()
def bins(genome: Path, work: Path, counts: str = "20,200,2000") -> None:
    """GENOME as one bin, then many small bins, each of other fragments of it."""
    print("input\tcommand\twall_s\tcpu_s\tpeak_mb")
    _measure("bins", ["asmaudit", "bins", genome.absolute(), "--outdir", "out"], work / "one genome")
    bases, rng = "".join(sequence for _, sequence in read_fasta(genome)), np.random.default_rng(0)
    for count in map(int, counts.split(",")):
        folder = work / f"{count} bins"
        for number in range(count):
            starts = FRAGMENT * rng.choice(len(bases) // FRAGMENT, SMALL_BIN // FRAGMENT, replace=False)
            fragments = ((f"c{start}", bases[start : start + FRAGMENT]) for start in starts)
            write_fasta(fragments, folder / f"bins/{number}.fa")
        _measure("run", ["asmaudit", "run", "--bins", "../bins", "--outdir", "out"], folder)


if __name__ == "__main__":
    run_app(app)
