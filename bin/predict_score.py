#!/usr/bin/env python3
"""Write an assembly's row from its evidence file and breakpoints."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT


def main(
    evidence: Path,
    breakpoints: Path,
    output: Path,
    sample: Annotated[str, typer.Option()],
    model: str = DEFAULT,
) -> None:
    from asmaudit.evidence.store import read_evidence
    from asmaudit.score.model import load_score_model
    from asmaudit.score.predict import predict_score
    from asmaudit.tables import read_bed, write_table

    table = predict_score(read_evidence(evidence), read_bed(breakpoints), load_score_model(model), sample)
    write_table(table, output)


if __name__ == "__main__":
    run_step(main)
