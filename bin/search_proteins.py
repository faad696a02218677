#!/usr/bin/env python3
"""Search proteins against a bin model's database. Words after `--` go to DIAMOND."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT, open_model


def main(
    proteins: Path,
    hits: Path,
    diamond_options: Annotated[list[str] | None, typer.Argument()] = None,
    model: str = DEFAULT,
    database: Path | None = None,
    threads: int = 1,
) -> None:
    from asmaudit.bins.search import search_for, search_proteins

    search_proteins(proteins, search_for(open_model("bins", model), database), hits, threads, diamond_options or ())


if __name__ == "__main__":
    run_step(main)
