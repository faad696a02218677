#!/usr/bin/env python3
"""Write bins.tsv and bin_contigs.tsv, after a prefix, from the bins' statistics, contents and hits."""

from pathlib import Path

from asmaudit.cli.options import DeviceName
from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT, open_model


def main(
    statistics: Path,
    contents: Path,
    hits: Path,
    prefix: str,
    model: str = DEFAULT,
    threads: int = 1,
    device: DeviceName = DeviceName.CPU,
) -> None:
    from asmaudit.bins.predict import predict_bins
    from asmaudit.bins.search import Searched
    from asmaudit.devices import choose_device
    from asmaudit.tables import read_table

    searched = Searched(read_table(statistics), contents, hits)
    predict_bins(searched, open_model("bins", model), choose_device(device, threads)).write(Path(), prefix)


if __name__ == "__main__":
    run_step(main)
