#!/usr/bin/env python3
"""The steps of `asmaudit simulate`, one at a time. The working folder stands for the sample's."""

from pathlib import Path
from typing import Annotated

import typer

from asmaudit.cli.runner import new_app, run_app
from asmaudit.models import RESMICO
from asmaudit.training import simulate
from asmaudit.training.corpus import read_corpus
from asmaudit.training.dataset import cases_in
from asmaudit.training.recipes import draw_recipes, read_recipe

app = new_app(__doc__)


@app.command()
def draw(manifest: Path, genome_dir: Path, samples: Annotated[str, typer.Option()], seed: int = 1) -> None:
    for recipe in draw_recipes(read_corpus(manifest, genome_dir), samples, seed):
        recipe.write(Path(f"{recipe.name}.json"))


@app.command()
def sequence(recipe: Path, manifest: Path, genome_dir: Path) -> None:
    simulate.sequence_sample(read_recipe(recipe), read_corpus(manifest, genome_dir), Path())


@app.command()
def assemble(recipe: Path, threads: int = 1) -> None:
    drawn = read_recipe(recipe)
    for assembler in drawn.assemblies:
        simulate.assemble_sample(drawn, Path(), assembler, threads)


@app.command()
def label(recipe: Path, assembly_folder: str, threads: int = 1) -> None:
    simulate.label_sample(read_recipe(recipe), Path(), assembly_folder, threads)


@app.command("map")
def map_reads(recipe: Path, assembler: str, mapping: str, threads: int = 1) -> None:
    simulate.map_sample(read_recipe(recipe), Path(), assembler, mapping, threads)


@app.command()
def features(sample: Path, model: str) -> None:
    for case in cases_in(sample):
        case.evidence  # noqa: B018 (reading it writes it)
        if model == RESMICO:
            from asmaudit.training.resmico_examples import read_examples

            read_examples(case)


if __name__ == "__main__":
    run_app(app)
