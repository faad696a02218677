#!/usr/bin/env python3
"""Long-read breakpoints beside CRAQ and a clip-counting rule, and on real reads."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
import pysam
from speed import MAP_READS, measure_cost

from asmaudit import outputs
from asmaudit.cli.runner import new_app, run_app
from asmaudit.contigs.model import load_contig_model
from asmaudit.contigs.peaks import NO_PEAKS, local_peaks
from asmaudit.evidence.store import LONG
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.inputs.long_reads import guess_platform
from asmaudit.programs import run_piped
from asmaudit.tables import read_bed
from asmaudit.training import recipes
from asmaudit.training.dataset import Case, read_cases
from asmaudit.training.evaluate_long import sure_calls
from asmaudit.training.fit_long import FOUND_WITHIN, count_calls, long_figures

app = new_app(__doc__)

PLANTED = 20


def _by_rule(case: Case, fewest: int, share: float) -> pd.DataFrame:
    """Where enough reads are clipped or jump, in number and against those that pass."""
    tables = [NO_PEAKS]
    for contigs, positions, measures in case.evidence.windows(LONG):
        broken = np.maximum(measures["left_clips.around"], measures["right_clips.around"]) + measures["long_jumps"]
        table = pd.DataFrame({"contig": contigs, "position": positions, "margin": broken})
        tables.append(table[(broken >= fewest) & (broken >= share * (broken + measures["spanning.100"]))])
    peaks = local_peaks(pd.concat(tables, ignore_index=True))
    return peaks.assign(contig=case.evidence.contigs["contig"].to_numpy()[peaks["contig"]])


def _by_craq(case: Case, program: Path) -> pd.DataFrame:
    """Its regional and its structural errors, without what it takes for heterozygosity.

    It also lists contig ends where reads are clipped. Those claim no misassembly, so they are left out.
    """
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        write_fasta(read_fasta(case.assembly), work / "a.fa")
        (work / "a.bam").symlink_to(case.bam.absolute())
        run_piped(["samtools", "index", "a.bam"], cwd=work)
        run_piped(["perl", program.absolute(), "-g", "a.fa", "-sms", "a.bam", "-t", 1, "-D", "out"], cwd=work)
        beds = sorted(work.glob("out/runAQI_out/*ER_out/out_final.C[RS]E.bed"))
        if not beds:
            sys.exit(f"CRAQ wrote no result for {case.folder}")
        rows = [line.split() for bed in beds for line in bed.read_text().splitlines()]
    calls = pd.DataFrame([(row[0], (int(row[1]) + int(row[2])) // 2) for row in rows], columns=["contig", "position"])
    calls = calls.astype({"position": int}).drop_duplicates()
    lengths = calls["contig"].map(case.evidence.contigs.set_index("contig")["length"])
    return calls[np.minimum(calls["position"], lengths - calls["position"]) > FOUND_WITHIN]


@app.command()
def peers(dataset: Path, craq: Path | None = None) -> None:
    """The rule's two limits are those that err least on the validation samples. --craq is its program."""
    validation, test = (read_cases(dataset, split, 1, [recipes.LONG]) for split in ("validation", "test"))

    def errors(limits: tuple[int, float]) -> int:
        rows = pd.DataFrame(count_calls(case, _by_rule(case, *limits)) for case in validation)
        return int(rows["missed"].sum() + rows["false"].sum())

    limits = min(product((2, 3, 5), (0.3, 0.5, 0.65, 0.8, 0.9)), key=errors)
    callers: dict[str, Callable[[Case], pd.DataFrame]] = {
        "asmaudit": partial(sure_calls, model=load_contig_model(), threads=1),
        f"the rule {limits}": lambda case: _by_rule(case, *limits),
    }
    for name, caller in (callers | ({"CRAQ": lambda case: _by_craq(case, craq)} if craq else {})).items():
        figures = pd.DataFrame(long_figures(pd.DataFrame(count_calls(case, caller(case)) for case in test)))
        print(name, figures.pivot_table("value", "subset", "measure").to_string(), sep="\n", flush=True)


def _agreeing_reads(bam: Path, position: int) -> str:
    """Of the reads at a call, those that lie across it with no indel of 50 bp. This uses none of the model's code."""
    start, end = position - FOUND_WITHIN, position + FOUND_WITHIN
    with pysam.AlignmentFile(str(bam)) as alignments:
        reads = list(alignments.fetch("chromosome", position - 50, position + 50))
    agreeing = 0
    for read in reads:
        pairs = np.array(read.get_aligned_pairs(matches_only=True))
        places = pairs[:, 1]
        if places[0] <= start and places[-1] >= end:
            agreeing += int(np.diff(pairs[(places >= start) & (places <= end)], axis=0).max() < 50)
    return f"{agreeing} of {len({read.query_name for read in reads})}"


@app.command()
def real(reference: Path, reads: Path, work: Path) -> None:
    """Calls on one finished chromosome, and on a copy whose pieces are shuffled to give 20 misjoins."""
    [(_, bases)], rng = read_fasta(reference), np.random.default_rng(0)
    pieces = [bases[start:end] for start, end in pairwise([0, *np.sort(rng.integers(len(bases), size=PLANTED)), None])]
    # In reverse order no two neighbours stay together.
    joins = np.cumsum([len(piece) for piece in pieces[::-1]])[:-1]
    for name, sequence in {"reference": bases, "planted": "".join(pieces[::-1])}.items():
        write_fasta([("chromosome", sequence)], work / f"{name}.fa")
        to_map = [
            sys.executable,
            str(MAP_READS),
            f"{name}.fa",
            name,
            str(reads.absolute()),
            "--mapper",
            guess_platform(reads),
        ]
        mapped = measure_cost(to_map, work)[1]
        judged = measure_cost(f"asmaudit contigs {name}.fa {name}.bam --outdir {name} --threads 1".split(), work)[1]
        calls = read_bed(work / name / outputs.BREAKPOINTS).query("score >= 500")
        is_near = np.abs(calls["start"].to_numpy()[:, None] - joins) <= FOUND_WITHIN
        found = f", {is_near.any(axis=0).sum()} of {PLANTED} misjoins found" if name == "planted" else ""
        print(f"{name}: {len(calls)} calls{found}; {judged:.1f} CPU s, after {mapped:.1f} for mapping")
        others = calls[(name == "reference") | ~is_near.any(axis=1)]
        agreeing = [_agreeing_reads(work / f"{name}.bam", position) for position in others["start"]]
        print(others.assign(agreeing_reads=agreeing).to_string(), flush=True)


if __name__ == "__main__":
    run_app(app)
