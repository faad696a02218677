#!/usr/bin/env python3
"""Check a sample sheet and its staged files, and print the faults and the samples as JSON."""

import json
from pathlib import Path

from asmaudit.cli.runner import run_step
from asmaudit.files import scratch
from asmaudit.inputs.staging import plan_run


def main(sheet: Path, inventory: Path) -> None:
    with scratch(Path()) as work:
        print(json.dumps(plan_run(sheet, json.loads(inventory.read_bytes()), work)))


if __name__ == "__main__":
    run_step(main)
