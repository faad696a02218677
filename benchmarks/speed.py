#!/usr/bin/env python3
"""Time the commands on one input, from a cold start with compiled kernels: the median of three runs."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from asmaudit.cli.runner import run_step
from asmaudit.errors import AuditError

REPEATS = 3


def _measure(words: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the peak megabytes of its largest process."""
    start = time.perf_counter()
    with subprocess.Popen(["asmaudit", *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise AuditError(f"asmaudit {' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(fasta: Path, bam: Path, bins: Path | None = None, threads: int = 1) -> None:
    inputs = {command: [fasta, bam] for command in ("evidence", "contigs", "score")} | (
        {"bins": [bins]} if bins else {}
    )
    print("command\twall_s\tcpu_s\tpeak_mb")
    with tempfile.TemporaryDirectory() as outdir:
        for command, paths in inputs.items():
            words = [command, *map(str, paths), "--outdir", outdir, "--threads", str(threads)]
            runs = [_measure(words) for _ in range(REPEATS)]
            print(command, *(f"{statistics.median(values):.1f}" for values in zip(*runs, strict=True)), sep="\t")


if __name__ == "__main__":
    run_step(main)
