"""Reading a data set that `asmaudit simulate` wrote."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.scan import gather_evidence
from asmaudit.evidence.store import Evidence, read_evidence
from asmaudit.jit import kernel_digest
from asmaudit.parallel import ordered_map
from asmaudit.progress import progress
from asmaudit.tables import read_table
from asmaudit.training.recipes import DESIGNS, Recipe, read_recipe


@dataclass(frozen=True)
class Case:
    """One mapping of one assembly of a sample."""

    recipe: Recipe
    sample_folder: Path
    assembler: str
    mapping: str

    def labels(self, name: str) -> pd.DataFrame:
        return read_table(self.sample_folder / self.assembler / f"{name}.tsv")

    def sample_table(self, name: str) -> pd.DataFrame:
        return read_table(self.sample_folder / f"{name}.tsv")

    @cached_property
    def evidence(self) -> Evidence:
        """Kept beside the BAM, and made again whenever the evidence code has changed."""
        folder = self.sample_folder / self.assembler
        path = folder / f"{self.mapping}.{kernel_digest()}.npz"
        if path.exists():
            return read_evidence(path)
        return gather_evidence(folder / "assembly.fa.gz", [folder / f"{self.mapping}.bam"], path)


def read_cases(dataset: Path, split: str, threads: int, designs: Collection[str] = DESIGNS) -> list[Case]:
    """The split's cases, with their evidence ready."""
    cases = []
    for path in sorted(dataset.glob("[!.]*/recipe.json")):
        recipe = read_recipe(path)
        if recipe.split == split and recipe.design in designs:
            cases += [
                Case(recipe, path.parent, assembler, mapping)
                for assembler, mappings in recipe.assemblies.items()
                for mapping in mappings
            ]
    if not cases:
        raise AuditError(f"{dataset}: has no {split} sample of {' or '.join(designs)} design. Run 'asmaudit simulate'.")
    for _ in progress(ordered_map(lambda case: case.evidence, cases, threads), f"Evidence for {split}", len(cases)):
        pass
    return cases


def genomes_of(cases: list[Case]) -> pd.DataFrame:
    """The manifest rows of the genomes behind these cases."""
    paths = sorted({case.sample_folder / "genomes.tsv" for case in cases})
    tables = (pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False) for path in paths)
    return pd.concat(tables).drop_duplicates("id").set_index("id")


def sample_counts(cases: list[Case]) -> dict[str, int]:
    """How many samples there are of each split and design."""
    kinds = {case.recipe.name: f"{case.recipe.split} {case.recipe.design}" for case in cases}
    return {str(kind): int(count) for kind, count in pd.Series(kinds).value_counts().sort_index().items()}
