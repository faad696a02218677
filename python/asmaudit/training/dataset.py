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
from asmaudit.training.recipes import CONTIG_DESIGNS, PLANTED, RECIPE, REJOINED, SINGLE_END, Recipe, read_recipe
from asmaudit.training.sealing import read_genomes

ASSEMBLY = "assembly.fa.gz"
ASSEMBLED = "assembled"


@dataclass(frozen=True)
class Case:
    """One mapping of one assembly of a sample."""

    recipe: Recipe
    sample_folder: Path
    assembler: str
    mapping: str

    @property
    def folder(self) -> Path:
        return self.sample_folder / self.assembler

    def labels(self, name: str) -> pd.DataFrame:
        return read_table(self.folder / f"{name}.tsv")

    def sample_table(self, name: str) -> pd.DataFrame:
        return read_table(self.sample_folder / f"{name}.tsv")

    @property
    def assembly(self) -> Path:
        return self.folder / ASSEMBLY

    @property
    def bam(self) -> Path:
        return self.folder / f"{self.mapping}.bam"

    @property
    def origin(self) -> str:
        """`assembled` if the errors are an assembler's own, else `planted` or `rejoined`."""
        if self.assembler == REJOINED:
            return REJOINED
        return PLANTED if self.assembler.startswith(PLANTED) else ASSEMBLED

    @property
    def mapper(self) -> str:
        return self.mapping if self.mapping == SINGLE_END else self.mapping.partition("-")[0]

    @cached_property
    def evidence(self) -> Evidence:
        """Kept beside the BAM, and made again whenever the evidence code has changed."""
        path = self.bam.with_suffix(f".{kernel_digest()}.npz")
        return read_evidence(path) if path.exists() else gather_evidence(self.assembly, [self.bam], path)


def cases_in(sample_folder: Path) -> list[Case]:
    recipe = read_recipe(sample_folder / RECIPE)
    return [
        Case(recipe, sample_folder, assembler, mapping)
        for assembler, mappings in recipe.assemblies.items()
        for mapping in mappings
    ]


def read_cases(dataset: Path, split: str, threads: int, designs: Collection[str] = CONTIG_DESIGNS) -> list[Case]:
    """The split's cases, with their evidence ready."""
    cases = [case for path in sorted(dataset.glob(f"[!.]*/{RECIPE}")) for case in cases_in(path.parent)]
    cases = [case for case in cases if case.recipe.split == split and case.recipe.design in designs]
    if not cases:
        raise AuditError(f"{dataset}: has no {split} sample of {' or '.join(designs)} design. Run 'asmaudit simulate'.")
    for _ in progress(ordered_map(lambda case: case.evidence, cases, threads), f"Evidence for {split}", len(cases)):
        pass
    return cases


def genomes_of(cases: list[Case]) -> pd.DataFrame:
    genomes = pd.concat(map(read_genomes, sorted({case.sample_folder for case in cases})))
    return genomes[~genomes.index.duplicated()]


def sample_numbers(cases: list[Case]) -> dict[str, str]:
    """Which samples there are of each split and design."""
    parts = pd.DataFrame(sorted({case.recipe.name.rpartition("-")[::2] for case in cases}), columns=["kind", "number"])
    return {str(kind): " ".join(numbers) for kind, numbers in parts.groupby("kind")["number"]}
