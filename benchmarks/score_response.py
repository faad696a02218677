#!/usr/bin/env python3
"""How the score answers depth, mapper and added errors, on genomes that are given as they are."""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from asmaudit.audit import audit_score
from asmaudit.cli.runner import new_app, run_app
from asmaudit.inputs.bases import Codes, decode, encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import DEFAULT_MAPPER, map_reads
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads

app = new_app(__doc__)

PROTOCOL = Protocol(read_length=100, insert_mean=450, insert_sd=60, gc_bias=-1, duplicates=0.03, chimeras=0.005)
Linear = Annotated[bool, typer.Option("--linear", help="The sequences are not circles.")]


def _genome(fasta: Path) -> list[Codes]:
    return [encode(bases) for _, bases in read_fasta(fasta)]


def _reads(genome: list[Codes], depth: float, work: Path, circular: bool = True) -> list[Path]:
    return simulate_reads([Molecule(codes, depth, circular) for codes in genome], PROTOCOL, 1, work)


def _scored(contigs: list[Codes], reads: list[Path], work: Path, mapper: str = DEFAULT_MAPPER) -> pd.Series:
    write_fasta(((f"c{number}", decode(codes)) for number, codes in enumerate(contigs)), work / "a.fa")
    map_reads(work / "a.fa", reads, work / "a.bam", mapper)
    return audit_score(work / "a.fa", work / "a.bam", work).iloc[0]


def _mutated(codes: Codes, rate: float, rng: np.random.Generator) -> Codes:
    return np.where(rng.random(len(codes)) < rate, (codes + rng.integers(1, 4, len(codes))) % 4, codes).astype(np.uint8)


@app.command()
def finished(fasta: Path, runs: list[str], linear: Linear = False) -> None:
    """RUNS are MAPPER:DEPTH."""
    genome = _genome(fasta)
    for run in runs:
        mapper, depth = run.split(":")
        with tempfile.TemporaryDirectory() as name:
            row = _scored(genome, _reads(genome, float(depth), Path(name), not linear), Path(name), mapper)
        print(run, *(f"{column} {row[column]}" for column in ("score", "accuracy", "misassemblies", "qv")), flush=True)


@app.command()
def damage(fasta: Path, steps: int = 8, depth: float = 20, length: int = 400_000) -> None:
    """Cut a slice into contigs. Then join them falsely one by one, and apart from that add ever more base errors."""
    rng, truth = np.random.default_rng(0), _genome(fasta)[0][:length]
    contigs = np.split(truth, np.sort(rng.integers(0, len(truth), 2 * steps + 2)))
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        reads, joined, mutated = _reads([truth], depth, work), contigs, contigs
        rows = [{"change": "none", **_scored(contigs, reads, work)}]
        for _ in range(steps):
            # Two apart, so that they were not neighbours.
            joined = [joined[1], *joined[3:], np.concatenate([joined[2], joined[0]])]
            rows.append({"change": "misjoin", **_scored(joined, reads, work)})
        for rate in np.geomspace(1e-5, 1e-2, steps):
            mutated = [_mutated(codes, rate, rng) for codes in mutated]
            true_qv = -10 * np.log10((np.concatenate(mutated) != truth).mean())
            rows.append({"change": "bases", "true_qv": true_qv, **_scored(mutated, reads, work)})
    print(pd.DataFrame(rows)[["change", "score", "accuracy", "misassemblies", "qv", "true_qv"]].round(2).to_string())


@app.command()
def series(fasta: Path, lengths: list[int], depth: float = 12, mapper: str = "smalt") -> None:
    """EvalDNA's series of 0-30% base errors, in scaffolds of each length."""
    rng, rows = np.random.default_rng(0), []
    for length in lengths:
        truth = _genome(fasta)[0][:length]
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            reads = _reads([truth], depth, work, circular=False)
            for percentage in range(0, 35, 5):
                ours = _scored([_mutated(truth, percentage / 100, rng)], reads, work, mapper)
                theirs = audit_score(work / "a.fa", work / "a.bam", work, model="evaldna").iloc[0]
                rows.append((len(truth), percentage, theirs["evaldna_raw"], ours["score"], ours["qv"], ours["status"]))
    print(pd.DataFrame(rows, columns=["length", "errors", "evaldna_raw", "score", "qv", "status"]).to_string())


if __name__ == "__main__":
    run_app(app)
