#!/usr/bin/env python3
"""How well each model ranks one community's assemblies, made with different k-mer lengths, by misassembly."""

from pathlib import Path

import pandas as pd
from contig_benchmark import rows_of

from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT, RESMICO
from asmaudit.report.results import misassembly_rates
from asmaudit.training.dataset import cases_in


def main(sample: Path, model: str = DEFAULT, threads: int = 1) -> None:
    """SAMPLE is the folder of a simulated sample of the `kmers` design."""
    rates = {}
    for case in cases_in(sample):
        ours, theirs = (rows_of(case, choice, threads) for choice in (model, RESMICO))
        rates[case.assembler] = {
            "contigs": len(ours),
            "true": 100 * ours["label"].mean(),
            **misassembly_rates(ours),
            **{f"ResMiCo's {name}": rate for name, rate in misassembly_rates(theirs).items()},
        }
    table = pd.DataFrame(rates).T
    print(table.round(2).to_string(), "\n\nPearson's r against the truth", table.corr()["true"].round(2), sep="\n")


if __name__ == "__main__":
    run_step(main)
