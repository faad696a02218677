#!/usr/bin/env python3
"""Write an assembly's row from its evidence file."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import hide_scikit_learn, run_step
from asmaudit.contigs.choice import breakpoint_model
from asmaudit.models import DEFAULT


def main(
    evidence: Path,
    output: Path,
    sample: Annotated[str, typer.Option()],
    model: str = DEFAULT,
    contig_model: str = DEFAULT,
) -> None:
    from asmaudit.contigs.model import load_contig_model
    from asmaudit.contigs.predict import predict_contigs
    from asmaudit.evidence.store import read_evidence
    from asmaudit.score.model import load_score_model
    from asmaudit.score.predict import predict_score
    from asmaudit.tables import write_table

    read = read_evidence(evidence)
    breakpoints = predict_contigs(read, load_contig_model(breakpoint_model(contig_model))).breakpoints
    write_table(predict_score(read, breakpoints, load_score_model(model), sample), output)


if __name__ == "__main__":
    hide_scikit_learn()
    run_step(main)
