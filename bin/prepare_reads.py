#!/usr/bin/env python3
"""Make a run's reads into reads_1 and, for pairs, reads_2 in a new folder, in a form that any mapper takes."""

from pathlib import Path

from asmaudit.cli.runner import run_step


def main(folder: Path, reads: list[Path]) -> None:
    from asmaudit.inputs.reads import plain_run

    folder.mkdir()
    plain_run(reads, folder)


if __name__ == "__main__":
    run_step(main)
