#!/usr/bin/env python3
"""Write the demo's input into a new folder."""

from pathlib import Path

from asmaudit.cli.runner import run_step
from asmaudit.training.demo import unpack_demo


def main(archive: Path, outdir: Path) -> None:
    unpack_demo(archive, outdir)


if __name__ == "__main__":
    run_step(main)
