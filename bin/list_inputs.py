#!/usr/bin/env python3
"""Print the paths that a sample sheet names, as JSON."""

import json
from pathlib import Path

from asmaudit import __version__
from asmaudit.cli.runner import run_step
from asmaudit.errors import AuditError
from asmaudit.inputs.staging import named_paths


def main(sheet: Path, pipeline_version: str = __version__) -> None:
    if pipeline_version != __version__:
        raise AuditError(f"this pipeline needs the asmaudit package {pipeline_version}, but {__version__} is installed")
    print(json.dumps(named_paths(sheet)))


if __name__ == "__main__":
    run_step(main)
