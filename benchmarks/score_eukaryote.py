#!/usr/bin/env python3
"""Add slices of a eukaryote to a data set's test split: haploid, and diploid from two strains at equal depth."""

import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from asmaudit.cli.runner import run_step
from asmaudit.training.corpus import read_corpus
from asmaudit.training.recipes import RIVALS, draw_recipe
from asmaudit.training.simulate import simulate


def main(first_strain: Path, second_strain: Path, dataset: Path, count: int = 4, threads: int = 1) -> None:
    strains = {"first": first_strain.absolute(), "second": second_strain.absolute()}
    with tempfile.TemporaryDirectory() as name:
        taxon = {"domain": "Eukaryota", "family": "eukaryote", "species_cluster": "eukaryote", "split": "test"}
        manifest = pd.DataFrame({"id": list(strains), "file": list(strains.values()), **taxon})
        manifest.to_csv(Path(name) / "manifest.tsv", sep="\t", index=False)
        corpus = read_corpus(Path(name) / "manifest.tsv", Path())
    recipes = []
    for index in range(count):
        recipe = draw_recipe(corpus, "test", RIVALS, index, seed=2)
        [depth] = recipe.depths.values()
        depths = dict.fromkeys(strains, max(depth / 2, 6)) if index % 2 else recipe.depths
        recipes.append(replace(recipe, name=f"test-eukaryote-{index:03d}", depths=depths))
    simulate(recipes, corpus, dataset, threads)


if __name__ == "__main__":
    run_step(main)
