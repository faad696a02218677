#!/usr/bin/env python3
"""CPU from reads to report on the demo's community, beside the three papers' routes to the same answers."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from bin_peers import checkm2_seconds
from speed import MAP_READS, measure_cost, original_resmico_costs, remembered

from asmaudit.bins.search import DATABASE
from asmaudit.cli.runner import run_step
from asmaudit.mapping import EVALDNA_MAPPER, RESMICO_MAPPER
from asmaudit.models import open_model


def main(demo: Path, resmico: Path, kept: Path, database: Path | None = None) -> None:
    """RESMICO is the original's program, and KEPT a folder for the finished steps.

    Without CheckM2's --database, our far smaller one stands in for it.
    """
    fasta, bins, *reads = (demo.absolute() / name for name in ("megahit.fa", "bins", "reads_1.fq", "reads_2.fq"))
    bams = {mapper: kept.absolute() / f"{mapper}.bam" for mapper in (RESMICO_MAPPER, EVALDNA_MAPPER)}

    def program(*words: str | Path) -> Callable[[Path], float]:
        return lambda work: measure_cost(words, work)[1]

    def mapping(mapper: str) -> Callable[[Path], float]:
        return program(sys.executable, MAP_READS, fasta, bams[mapper].with_suffix(""), *reads, "--mapper", mapper)

    def original_resmico(work: Path) -> float:
        steps = original_resmico_costs(resmico.absolute(), fasta, bams[RESMICO_MAPPER], work)
        return sum(cost[1] for cost in steps.values())

    def reapr(work: Path) -> float:
        """Its last stages are left out: they keep files open for each contig, and fail on these thousands."""
        first = program("reapr", "preprocess", fasta, bams[EVALDNA_MAPPER], "out")(work)
        later = ("stats ./ 01.stats", "fcdrate ./ 01.stats 02.fcdrate")
        return first + sum(program("reapr", *stage.split())(work / "out") for stage in later)

    steps: dict[str, Callable[[Path], float]] = {
        "Bowtie2": mapping(RESMICO_MAPPER),
        "ResMiCo": original_resmico,
        "CheckM2's steps": partial(checkm2_seconds, bins, database or open_model("bins").folder / DATABASE),
        "SMALT": mapping(EVALDNA_MAPPER),
        "REAPR, in part": reapr,
    }
    theirs = {name: remembered(name, kept, step) for name, step in steps.items()}
    inputs: list[str | Path] = ["--assembly", fasta, "--bins", bins, "--reads", reads[0], "--reads", reads[1]]
    ours = remembered("asmaudit", kept, program("asmaudit", "run", *inputs, "--outdir", "out", "--threads", "1"))
    total = sum(theirs.values())
    print(pd.Series(theirs | {"together": total, "asmaudit run": ours}).round().to_string())
    print(f"CPU seconds. asmaudit takes {ours / total:.1%} of theirs.")


if __name__ == "__main__":
    run_step(main)
