"""Versions of the programs and models behind a report."""

import re
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

import yaml

from asmaudit import __version__
from asmaudit.contigs.choice import contig_model_identity
from asmaudit.models import open_model
from asmaudit.programs import run_piped


def model_versions(choices: Mapping[str, str | Path]) -> dict[str, str]:
    """`choices` has the model chosen for each question that was asked."""
    return {
        f"asmaudit {question} model": (
            contig_model_identity(choice) if question == "contigs" else open_model(question, choice).identity
        )
        for question, choice in choices.items()
    }


def installed_versions(programs: Iterable[str], packages: Iterable[str]) -> dict[str, str]:
    versions = {"asmaudit": __version__} | {package: version(package) for package in packages}
    for program in programs:
        printed = run_piped([program, "version" if program == "smalt" else "--version"])
        versions[program] = re.findall(r"(?<!\S)\d+\.\d\S*", printed)[0]
    return versions


def recorded_versions(files: Iterable[Path]) -> dict[str, str]:
    """From the pipeline tasks' versions.yml files, each of which maps a process to its tools' versions."""
    # The base loader keeps 1.20 from becoming the number 1.2.
    processes = (yaml.load(file.read_text(), yaml.BaseLoader) or {} for file in files)
    return {tool: number for process in processes for tools in process.values() for tool, number in tools.items()}
