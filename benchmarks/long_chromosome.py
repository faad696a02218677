#!/usr/bin/env python3
"""Write one random chromosome and a BAM of its error-free pairs, to time `asmaudit score` on a long sequence."""

import subprocess
from pathlib import Path

import numpy as np

from asmaudit.cli.runner import run_step
from asmaudit.inputs.bases import decode
from asmaudit.inputs.fasta import write_fasta
from asmaudit.programs import run_piped

READ, BLOCK = 150, 1_000_000


def main(outdir: Path, megabases: int = 250, depth: int = 6) -> None:
    rng = np.random.default_rng(0)
    chromosome = decode(rng.integers(4, size=megabases * BLOCK, dtype=np.uint8))
    write_fasta([("chr", chromosome)], outdir / "chromosome.fa")
    with subprocess.Popen(["samtools", "view", "-1", "-o", outdir / "reads.bam"], stdin=subprocess.PIPE) as writer:
        assert writer.stdin
        writer.stdin.write(f"@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:chr\tLN:{len(chromosome)}\n".encode())
        waiting = np.zeros((0, 5), int)
        for block in range(megabases):
            starts = block * BLOCK + rng.integers(BLOCK, size=depth * BLOCK // (2 * READ))
            sizes, names = rng.normal(420, 40, len(starts)).astype(int), block * BLOCK + np.arange(len(starts))
            mates, ones = starts + sizes - READ, np.ones(len(starts), int)
            pairs = np.array([[starts, mates, sizes, 99 * ones, names], [mates, starts, -sizes, 147 * ones, names]])
            rows = np.vstack([waiting, *pairs[..., starts + sizes <= len(chromosome)].transpose(0, 2, 1)])
            is_due = rows[:, 0] < (block + 1) * BLOCK
            waiting, due = rows[~is_due], rows[is_due]
            lines = (
                f"r{name}\t{flag}\tchr\t{start + 1}\t60\t{READ}M\t=\t{mate + 1}\t{size}\t"
                f"{chromosome[start : start + READ]}\t*\n"
                for start, mate, size, flag, name in due[np.argsort(due[:, 0])].tolist()
            )
            writer.stdin.write("".join(lines).encode())
    run_piped(["samtools", "index", outdir / "reads.bam"])


if __name__ == "__main__":
    run_step(main)
