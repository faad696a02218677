#!/usr/bin/env python3
"""Write the table of bins from their sequence statistics, their contents and their proteins' hits."""

from pathlib import Path

from asmaudit.cli.options import DeviceName
from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT, open_model


def main(
    statistics: Path,
    contents: Path,
    hits: Path,
    output: Path,
    model: str = DEFAULT,
    threads: int = 1,
    device: DeviceName = DeviceName.CPU,
) -> None:
    from asmaudit.bins.predict import predict_bins
    from asmaudit.bins.search import Searched
    from asmaudit.devices import choose_device
    from asmaudit.tables import read_table, write_table

    searched = Searched(read_table(statistics), contents, hits)
    table = predict_bins(searched, open_model("bins", model), choose_device(device, threads))
    write_table(table, output)


if __name__ == "__main__":
    run_step(main)
