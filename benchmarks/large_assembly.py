#!/usr/bin/env python3
"""Write a random assembly of equal contigs and a BAM of its error-free pairs, to time the commands at scale."""

import subprocess
from pathlib import Path

import numpy as np

from asmaudit.cli.runner import run_step
from asmaudit.inputs.bases import decode
from asmaudit.inputs.fasta import write_fasta
from asmaudit.programs import run_piped

READ, BLOCK = 150, 1_000_000


def main(outdir: Path, megabases: int = 250, contigs: int = 1, depth: int = 6) -> None:
    rng = np.random.default_rng(0)
    length = megabases * BLOCK // contigs
    bases = decode(rng.integers(4, size=length * contigs, dtype=np.uint8))
    write_fasta(
        ((f"c{one}", bases[one * length : (one + 1) * length]) for one in range(contigs)), outdir / "contigs.fa"
    )
    with subprocess.Popen(["samtools", "view", "-1", "-o", outdir / "reads.bam"], stdin=subprocess.PIPE) as writer:
        assert writer.stdin
        header = "".join(f"@SQ\tSN:c{one}\tLN:{length}\n" for one in range(contigs))
        writer.stdin.write(f"@HD\tVN:1.6\tSO:coordinate\n{header}".encode())
        waiting = np.zeros((0, 5), int)
        for block in range(megabases):
            starts = block * BLOCK + rng.integers(BLOCK, size=depth * BLOCK // (2 * READ))
            sizes, names = rng.normal(420, 40, len(starts)).astype(int), block * BLOCK + np.arange(len(starts))
            mates, ones = starts + sizes - READ, np.ones(len(starts), int)
            pairs = np.array([[starts, mates, sizes, 99 * ones, names], [mates, starts, -sizes, 147 * ones, names]])
            is_inside = (starts % length + sizes <= length) & (starts < len(bases))
            rows = np.vstack([waiting, *pairs[..., is_inside].transpose(0, 2, 1)])
            is_due = rows[:, 0] < (block + 1) * BLOCK
            waiting, due = rows[~is_due], rows[is_due]
            lines = (
                f"r{name}\t{flag}\tc{start // length}\t{start % length + 1}\t60\t{READ}M\t=\t"
                f"{mate % length + 1}\t{size}\t{bases[start : start + READ]}\t*\n"
                for start, mate, size, flag, name in due[np.argsort(due[:, 0])].tolist()
            )
            writer.stdin.write("".join(lines).encode())
    run_piped(["samtools", "index", outdir / "reads.bam"])


if __name__ == "__main__":
    run_step(main)
