"""Versions of the programs and models behind a report."""

import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import yaml

from asmaudit import __version__
from asmaudit.models import StoredModel
from asmaudit.programs import run_piped


def model_versions(models: Iterable[StoredModel]) -> dict[str, str]:
    return {f"asmaudit {model.card['question']} model": model.identity for model in models}


def installed_versions(programs: Iterable[str], packages: Iterable[str]) -> dict[str, str]:
    versions = {"asmaudit": __version__} | {package: version(package) for package in packages}
    for program in programs:
        first_line = run_piped([program, "--version"]).partition("\n")[0]
        versions[program] = re.split(r"\s+", first_line.strip())[-1]
    return versions


def recorded_versions(files: Iterable[Path]) -> dict[str, str]:
    """From the pipeline tasks' versions.yml files, each of which maps a process to its tools' versions."""
    # The base loader keeps 1.20 from becoming the number 1.2.
    processes = (yaml.load(file.read_text(), yaml.BaseLoader) or {} for file in files)
    return {tool: number for process in processes for tools in process.values() for tool, number in tools.items()}
