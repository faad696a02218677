"""Recipes: everything that decides a simulated sample, drawn from a seed."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.training.corpus import Corpus, lineage_weights
from asmaudit.training.sequencing import Protocol

FORMAT_VERSION = 1
DESIGNS = ("repeats", "planted", "isolate", "community")
SINGLE_END = "single-end"
# Every assembly is mapped with minimap2, which costs little, and with one of these in turn.
SECOND_MAPPINGS = ("bowtie2", "bowtie2-defaults", SINGLE_END, "bowtie2", "bowtie2-local", "bowtie2-defaults", "bowtie2")


@dataclass(frozen=True)
class Recipe:
    """One sample. `depths` is by genome id; `assemblies` maps each assembler to the mappings made against it."""

    name: str
    split: str
    design: str
    seed: int
    depths: dict[str, float]
    protocol: Protocol
    assemblies: dict[str, list[str]]

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1))


def read_recipe(path: Path) -> Recipe:
    fields = json.loads(path.read_text())
    if (version := fields.pop("format_version")) != FORMAT_VERSION:
        raise AuditError(f"{path}: data set format {version} is not the {FORMAT_VERSION} that this asmaudit reads")
    return Recipe(**{**fields, "protocol": Protocol(**fields["protocol"])})


def _draw_protocol(rng: np.random.Generator) -> Protocol:
    read_length = int(rng.choice([100, 125, 150, 250], p=[0.2, 0.1, 0.55, 0.15]))
    insert = float(rng.uniform(max(220, 1.4 * read_length), 550))
    roughness = float(rng.random() < 0.6)
    return Protocol(
        read_length=read_length,
        insert_mean=round(insert),
        insert_sd=round(insert * rng.uniform(0.1, 0.2 + 0.12 * roughness)),
        gc_bias=round(roughness * rng.normal(0, 2), 2),
        duplicates=round(roughness * rng.uniform(0, 0.1), 3),
        chimeras=round(roughness * rng.uniform(0, 0.015), 4),
    )


def _draw_species(genomes: pd.DataFrame, count: int, rng: np.random.Generator) -> list[str]:
    """One genome from each of `count` species, with no family favoured for being much sequenced."""
    shuffled = genomes.sample(frac=1, random_state=rng).drop_duplicates("species_cluster")
    weights = lineage_weights(shuffled["family"].to_numpy())
    chosen = rng.choice(len(shuffled), min(count, len(shuffled)), replace=False, p=weights)
    return list(shuffled.index[chosen])


def _draw_community(genomes: pd.DataFrame, species: int, mixed: int, rng: np.random.Generator) -> list[str]:
    """Genomes of `species` species, `mixed` of which come as two or three strains."""
    with_strains = genomes[genomes.duplicated("species_cluster", keep=False)]
    members: list[str] = []
    for genome in _draw_species(with_strains, mixed, rng) if len(with_strains) else []:
        strains = genomes.index[genomes["species_cluster"] == genomes.at[genome, "species_cluster"]]
        members += list(rng.permutation(strains)[: rng.integers(2, 4)])
    others = genomes[~genomes["species_cluster"].isin(genomes.loc[members, "species_cluster"])]
    return members + (_draw_species(others, species - mixed, rng) if len(others) else [])


def draw_recipe(corpus: Corpus, split: str, design: str, index: int, seed: int) -> Recipe:
    """The recipe depends only on these arguments, so a data set can be extended or rebuilt in any order."""
    name = f"{split}-{design}-{index:03d}"
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    genomes = corpus.table.query("kind == 'genome' and status == 'complete' and split == @split")
    if design in ("isolate", "community"):
        # Assembly time grows with length, and these designs assemble whole genomes.
        genomes = genomes[genomes["total_length"] < 3_200_000]
    if genomes.empty:
        raise AuditError(f"the manifest has no complete genome in the {split} split that suits the {design} design")

    assembler = ("megahit", "metaspades", "megahit-min-count-1")[index % 3]
    second_mapping = SECOND_MAPPINGS[index % len(SECOND_MAPPINGS)]
    assemblies = {assembler: ["minimap2", second_mapping]}
    if design == "repeats":
        members = _draw_community(genomes, 8, 3 * (index % 2) + 1, rng)
        depths = np.clip(rng.lognormal(np.log(8), 0.8, len(members)), 2, 60)
    elif design == "community":
        members = _draw_community(genomes, 4, 1 + index % 2, rng)
        depths = np.clip(rng.lognormal(np.log(7), 0.7, len(members)), 2, 25)
    elif design == "isolate":
        members = _draw_species(genomes, 1, rng)
        depths = rng.uniform(8, 30, 1)
    else:
        members = _draw_species(genomes, 1, rng)
        depths = np.exp(rng.uniform(np.log(6), np.log(100), 1))
        assemblies = {"planted-0": ["minimap2"], "planted-1": ["minimap2"], "planted-2": [second_mapping]}
    return Recipe(
        name=name,
        split=split,
        design=design,
        seed=int(rng.integers(2**31)),
        depths={str(member): round(float(depth), 2) for member, depth in zip(members, depths, strict=True)},
        protocol=_draw_protocol(rng),
        assemblies=assemblies,
    )
