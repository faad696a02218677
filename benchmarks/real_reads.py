#!/usr/bin/env python3
"""The contig model on real reads: against the sequence given, with joins planted in it, and on their own assembly."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.audit import audit_contigs
from asmaudit.cli.runner import run_step
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.tables import read_bed
from asmaudit.training.assemblers import assemble

MARGIN = 1000


def _audit(
    records: list[tuple[str, str]], reads: list[Path], mapper: str, work: Path, threads: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    write_fasta(records, work / "a.fa")
    map_reads(work / "a.fa", reads, work / "a.bam", mapper, threads)
    return audit_contigs(work / "a.fa", work / "a.bam", work, threads=threads), read_bed(
        work / "breakpoints.bed"
    ).query("score >= 500")


def main(fasta: Path, reads: list[Path], mapper: str = "minimap2", plantings: int = 5, threads: int = 1) -> None:
    """Each planting swaps two stretches of the longest sequence, which makes three false joins."""
    records, rng = list(read_fasta(fasta)), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for title, sequences in (
            ("as given", records),
            ("MEGAHIT's assembly", assemble("megahit", reads, work, threads)),
        ):
            contigs, calls = _audit(sequences, reads, mapper, work, threads)
            judged = contigs.dropna(subset="probability")
            flagged = f"{judged['flagged'].sum()} of {len(judged)} judged contigs flagged"
            print(f"{title}: {flagged}, {len(calls)} calls, median depth {judged['depth'].median():.1f}")
        longest, found, others = max((bases for _, bases in records), key=len), 0, 0
        for _ in range(plantings):
            a, b, c = np.sort(rng.integers(0, len(longest) - 4 * MARGIN, 3)) + MARGIN * np.arange(1, 4)
            swapped = longest[:a] + longest[b:c] + longest[a:b] + longest[c:]
            calls = _audit([("swapped", swapped)], reads, mapper, work, threads)[1]
            is_near = np.abs(calls["start"].to_numpy()[:, None] - [a, a + c - b, c]) <= 100
            found, others = found + is_near.any(axis=0).sum(), others + (~is_near.any(axis=1)).sum()
        print(f"{found} of {3 * plantings} planted joins found within 100 bp, with {others} other calls")


if __name__ == "__main__":
    run_step(main)
