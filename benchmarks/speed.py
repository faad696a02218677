#!/usr/bin/env python3
"""Time the commands on one input, from a cold start with compiled kernels, and the original ResMiCo beside them."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

import pandas as pd

from asmaudit.cli.runner import run_step
from asmaudit.errors import AuditError
from asmaudit.files import atomic, scratch
from asmaudit.programs import run_piped
from asmaudit.tables import read_table

Cost = tuple[float, float, float]

MAP_READS = Path(__file__).absolute().parent.parent / "bin/map_reads.py"


def measure_cost(words: Sequence[str | Path], folder: Path) -> Cost:
    """Wall seconds, CPU seconds, and the peak megabytes of its largest process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log, subprocess.Popen(words, stdout=log, stderr=log, cwd=folder) as child:
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            raise AuditError(f"{' '.join(map(str, words))} failed:\n{log.read()[-1000:].decode(errors='replace')}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def remembered[Result](name: str, folder: Path, measure: Callable[[Path], Result]) -> Result:
    """Measure in a scratch folder inside `folder`, unless an earlier run has left the result there."""
    kept = folder / f"{name}.json"
    if not kept.exists():
        with scratch(folder) as work, atomic(kept) as partial:
            partial.write_text(json.dumps(measure(work)))
    return cast(Result, json.loads(kept.read_text()))


def _report(name: str, costs: list[Cost]) -> None:
    print(name, *(f"{statistics.median(values):.1f}" for values in zip(*costs, strict=True)), sep="\t", flush=True)


def original_resmico_costs(program: Path, fasta: Path, bam: Path, folder: Path) -> dict[str, Cost]:
    """Its two steps, which leave their scores in theirs.csv."""
    # It crashes on unmapped records.
    run_piped(["samtools", "view", "-F", 4, "--write-index", "-o", "mapped.bam##idx##mapped.bam.bai", bam], cwd=folder)
    (folder / "map.tsv").write_text(f"Taxon\tFasta\tSample\tBAM\nassembly\t{fasta}\tsample\tmapped.bam\n")
    steps = {
        "bam2feat": "--outdir features map.tsv",
        "evaluate": "--feature-files-path features --save-path . --save-name theirs",
    }
    return {step: measure_cost([program, step, *options.split()], folder) for step, options in steps.items()}


def _compare_with_original(program: Path, fasta: Path, bam: Path, folder: Path, threads: int) -> None:
    """One run of each, since the original takes minutes."""
    for step, cost in original_resmico_costs(program, fasta, bam, folder).items():
        _report(f"resmico {step}", [cost])
    options = f"--model resmico --outdir port --threads {threads}"
    _report("contigs --model resmico", [measure_cost(["asmaudit", "contigs", fasta, bam, *options.split()], folder)])
    theirs = pd.read_csv(folder / "theirs.csv")
    ours = read_table(folder / "port/contigs.tsv").set_index("contig")
    difference = (ours["probability"] - theirs["score"].set_axis(theirs["cont_name"].str.split("/").str[-1])).abs()
    for name, rows in (("under 20x", ours["depth"] < 20), ("thinned", ours["depth"] >= 20)):
        print(f"{name}: {difference[rows].count()} contigs' scores differ by {difference[rows].max():.5f} at most")


def main(
    fasta: Path, bam: Path, bins: Path | None = None, resmico: Path | None = None, threads: int = 1, repeats: int = 3
) -> None:
    """--resmico is the original's program, in an environment of its own. Figures are medians of --repeats runs."""
    fasta, bam = fasta.absolute(), bam.absolute()
    inputs = {command: [fasta, bam] for command in ("evidence", "contigs", "score")}
    inputs |= {"bins": [bins.absolute()]} if bins else {}
    print("command\twall_s\tcpu_s\tpeak_mb")
    with tempfile.TemporaryDirectory() as folder:
        for command, paths in inputs.items():
            words = ["asmaudit", command, *map(str, paths), "--outdir", ".", "--threads", str(threads)]
            _report(command, [measure_cost(words, Path(folder)) for _ in range(repeats)])
        if resmico:
            _compare_with_original(resmico.absolute(), fasta, bam, Path(folder), threads)


if __name__ == "__main__":
    run_step(main)
