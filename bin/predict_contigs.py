#!/usr/bin/env python3
"""Write contigs.tsv and breakpoints.bed, after a prefix, from an evidence file."""

from pathlib import Path

from asmaudit.cli.runner import hide_scikit_learn, run_step
from asmaudit.contigs.choice import breakpoint_model
from asmaudit.models import DEFAULT


def main(evidence: Path, prefix: str, model: str = DEFAULT, threads: int = 1) -> None:
    from asmaudit.contigs.model import load_contig_model
    from asmaudit.contigs.predict import predict_contigs
    from asmaudit.evidence.store import read_evidence

    predict_contigs(read_evidence(evidence), load_contig_model(breakpoint_model(model)), threads).write(Path(), prefix)


if __name__ == "__main__":
    hide_scikit_learn()
    run_step(main)
