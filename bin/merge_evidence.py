#!/usr/bin/env python3
"""Merge the shards of an evidence file, given in order."""

from pathlib import Path

from asmaudit.cli.runner import run_step


def main(output: Path, shards: list[Path]) -> None:
    from asmaudit.evidence.store import merge_evidence

    merge_evidence(shards, output)


if __name__ == "__main__":
    run_step(main)
