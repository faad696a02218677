"""Recipes: everything that decides a simulated sample, drawn from a seed."""

import json
import re
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.training.corpus import SPLITS, Corpus, lineage_weights
from asmaudit.training.sequencing import Protocol

FORMAT_VERSION = 1
RECIPE = "recipe.json"
CONTIG_DESIGNS = ("repeats", "planted", "isolate", "community", "shallow", "benchmark", "kmers")
# Rival assemblies of slices of genomes. They serve the score alone, and MetaQUAST does not label them.
RIVALS, MIXED_RIVALS = "rivals", "mixed-rivals"
# Slices again, with long repeats added, in long reads. Their breakpoints are where the score's blocks meet.
LONG = "long"
DESIGNS = (*CONTIG_DESIGNS, RIVALS, MIXED_RIVALS, LONG)
PLANTED = "planted"
# The others are too shallow or sequence only parts of their genomes, so they have no true score.
SCORED_DESIGNS = (PLANTED, "isolate", "community", "benchmark", RIVALS, MIXED_RIVALS)
SINGLE_END = "single-end"
REJOINED = "rejoined"
# A mapping of new reads from another library, which costs a small part of what a new assembly does.
RESEQUENCED = "minimap2-resequenced"
END_TO_END = ("bowtie2", "bowtie2-defaults")
# Every assembly is mapped with minimap2, which costs little, and with one of these in turn.
SECOND_MAPPINGS = ("bowtie2", "bowtie2-defaults", "bwa", "bowtie2-defaults", SINGLE_END, "bowtie2-local", "bowtie2")
# metaSPAdes has a quarter of the turns, because it makes a quarter as many errors in an hour.
TRAINING_ASSEMBLERS = (
    *("megahit", "metaspades", "megahit-min-count-1", "metaspades-contigs", "megahit-min-count-1"),
    *(
        "megahit",
        "metaspades",
        "megahit-min-count-1",
        "megahit",
        "megahit-min-count-1",
        "megahit",
        "megahit-min-count-1",
    ),
)
# Odd-numbered communities hold strain mixtures, so each assembler meets both kinds.
BENCHMARK_ASSEMBLERS = (
    *("megahit", "metaspades", "metaspades-default", "megahit-min-count-1"),
    *("megahit-min-count-1", "metaspades-contigs", "metaspades", "megahit"),
)
# In a large community, k-mers of 21 are shared by chance, and MEGAHIT joins shallow genomes at them.
# With k-mers of 17, it does so in a community that costs a fiftieth as much.
# Each turn has an assembler, and how many of the species come as several strains.
SHALLOW_TURNS = (
    *[("megahit.k17-29-57-85", 0)] * 5,
    *(("megahit.k17-29-57-85", 1), ("metaspades.k17-33-55", 0), ("metaspades.k17-33-55", 1)),
)
READ_LENGTHS = {100: 0.2, 125: 0.1, 150: 0.55, 250: 0.15}
RESEQUENCED_READ_LENGTHS = {75: 0.1, 100: 0.2, 150: 0.25, 250: 0.45}
KMER_SETTINGS = (
    *("megahit.k21", "megahit.k21-31-41", "megahit.k31-51-71", "megahit.k21-41-61-81-99", "megahit.k51-79-107"),
    *("metaspades-contigs.k21", "metaspades-contigs.k21-33-55", "metaspades-contigs.k55-77"),
)
# One setting of each row is drawn for a sample of rivals.
RIVAL_SETTINGS = (
    ("megahit.k15-23", "megahit.k17", "megahit.k17-29", "megahit-min-count-1.k19-39", "megahit.k21"),
    ("megahit.k27", "megahit.k21-49", "megahit.k41", "megahit-min-count-1.k33", "megahit.k61", "megahit.k29-57-85"),
    ("velvet.k17", "velvet.k21", "velvet.k25", "velvet.k31"),
)
LONG_PLATFORMS = ("nanopore", "hifi", "nanopore", "hifi", "pacbio-clr")
# Planted errors are soon learnt, so training samples past these have only the assemblies with most errors at repeats.
FULL_LONG_SAMPLES = 30
# Real strains seldom differ by a rearrangement within one slice, so from here on one is made, and not assembled.
MADE_STRAINS_FROM = 60
ONE_STRAIN = f"{PLANTED}-one-strain"
RIVAL_SPADES = ("k21", "k33", "k17-33", "k55", "k21-55")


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

    @property
    def is_cut_down(self) -> bool:
        """Whether only the places where assemblers go wrong are sequenced."""
        return self.design in ("repeats", "kmers")

    @property
    def is_sliced(self) -> bool:
        return self.design in (PLANTED, RIVALS, MIXED_RIVALS, LONG)

    @property
    def digest(self) -> str:
        return f"{zlib.crc32(json.dumps(asdict(self)).encode()):08x}"

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n")


def read_recipe(path: Path) -> Recipe:
    fields = json.loads(path.read_text())
    if (version := fields.pop("format_version")) != FORMAT_VERSION:
        raise AuditError(f"{path}: data set format {version} is not the {FORMAT_VERSION} that this asmaudit reads")
    return Recipe(**{**fields, "protocol": Protocol(**fields["protocol"])})


def _draw_protocol(read_lengths: dict[int, float], rng: np.random.Generator) -> Protocol:
    read_length = int(rng.choice(list(read_lengths), p=list(read_lengths.values())))
    insert = float(np.exp(rng.uniform(np.log(max(180, read_length)), np.log(620))))
    roughness = float(rng.random() < 0.6)
    return Protocol(
        read_length=read_length,
        insert_mean=round(insert),
        insert_sd=round(insert * rng.uniform(0.1, 0.2 + 0.12 * roughness)),
        gc_bias=round(roughness * rng.normal(0, 2), 2),
        duplicates=round(roughness * rng.uniform(0, 0.1), 3),
        chimeras=round(roughness * rng.uniform(0, 0.015), 4),
    )


def resequenced(recipe: Recipe, assembler: str) -> Recipe:
    """The same community in another library, up to three times as deep."""
    rng = np.random.default_rng([recipe.seed, zlib.crc32(assembler.encode())])
    protocol, scale = _draw_protocol(RESEQUENCED_READ_LENGTHS, rng), 3 ** rng.random()
    depths = {genome: scale * depth for genome, depth in recipe.depths.items()}
    return replace(recipe, seed=int(rng.integers(2**31)), depths=depths, protocol=protocol)


def _benchmark_protocol(index: int) -> Protocol:
    """ResMiCo's own libraries, so that it is measured where it is at home. Half have a real library's flaws."""
    mean, sd = (350, 75) if index % 3 == 2 else (270, 50)
    plain = Protocol(100 if index % 8 == 7 else 150, mean, sd)
    return replace(plain, gc_bias=-1.0, duplicates=0.03, chimeras=0.005) if index % 4 in (1, 2) else plain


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


def _for_training(mappings: list[str], index: int) -> list[str]:
    """End-to-end alignments hide the clips that the others show, so they are the hardest to learn."""
    end_to_end = [] if set(mappings) & set(END_TO_END) else [END_TO_END[index % len(END_TO_END)]]
    return [*mappings, *end_to_end, RESEQUENCED]


def _rival_assemblies(spades: str, index: int, rng: np.random.Generator) -> dict[str, list[str]]:
    settings = [str(rng.choice(row)) for row in RIVAL_SETTINGS]
    # SPAdes costs as much as the rest together, so it has one turn in three.
    turns = ([f"{spades}.{rng.choice(RIVAL_SPADES)}", REJOINED], [f"{PLANTED}-0"], [f"{PLANTED}-1"])
    settings += turns[index % len(turns)]
    # The other mappers cost ten times as much.
    mapping = SECOND_MAPPINGS[index // 6 % len(SECOND_MAPPINGS)] if index % 6 == 5 else "minimap2"
    return {setting: [mapping] for setting in settings}


def _long_read_assemblies(split: str, index: int, platform: str, depth: float) -> list[str]:
    if split == "train" and index >= FULL_LONG_SAMPLES:
        return [f"miniasm.{platform}", REJOINED]
    # wtdbg2 and Flye each cost more than the rest together, so they have few turns. Flye fails on shallow reads.
    turns = {"wtdbg": index // 3 % 3 == index % 3, "flye": index % 4 == 2 and depth >= 15}
    usual = [f"miniasm.{platform}", f"{PLANTED}-1", f"{PLANTED}-2", (REJOINED, f"{PLANTED}-0")[index % 2]]
    return usual + [f"{name}.{platform}" for name, has_turn in turns.items() if has_turn]


def draw_recipe(corpus: Corpus, split: str, design: str, index: int, seed: int) -> Recipe:
    """The recipe depends only on these arguments, so a data set can be extended or rebuilt in any order."""
    name = f"{split}-{design}-{index:03d}"
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    genomes = corpus.table.query("kind == 'genome' and status == 'complete' and split == @split")
    if design in ("isolate", "community", "shallow"):
        # Assembly time grows with length, and these designs assemble whole genomes.
        genomes = genomes[genomes["total_length"] < 3_200_000]
    if genomes.empty:
        raise AuditError(f"the manifest has no complete genome in the {split} split that suits the {design} design")

    assembler = TRAINING_ASSEMBLERS[index % len(TRAINING_ASSEMBLERS)]
    protocol = _benchmark_protocol(index) if design in ("benchmark", "kmers") else _draw_protocol(READ_LENGTHS, rng)
    second_mapping = SECOND_MAPPINGS[index % len(SECOND_MAPPINGS)]
    assemblies = {assembler: ["minimap2", second_mapping]}
    if design == "repeats":
        members = _draw_community(genomes, 8, 3 * (index % 2) + 1, rng)
        depths = np.clip(rng.lognormal(np.log(6), 0.8, len(members)), 1.5, 60)
        # Bowtie2 would double the cost of a sample, so outside training it maps only some rejoined assemblies.
        assemblies[REJOINED] = [second_mapping if index % 3 == 0 else "minimap2"]
        if split == "train":
            assemblies = {name: _for_training(mappings, index) for name, mappings in assemblies.items()}
    elif design == "kmers":
        members = _draw_community(genomes, 8, 2, rng)
        depths = np.clip(rng.lognormal(np.log(6), 1, len(members)), 2, 30)
        assemblies = {setting: ["bowtie2-defaults"] for setting in KMER_SETTINGS}
    elif design == "benchmark":
        species, median, sigma = (52, 2, 0.6) if index == 0 else (5, 5, 1)
        members = _draw_community(genomes, species, 2 * (index % 2), rng)
        depths = np.minimum(rng.lognormal(np.log(median), sigma, len(members)), 25)
        assemblies = {BENCHMARK_ASSEMBLERS[index % len(BENCHMARK_ASSEMBLERS)]: ["minimap2", "bowtie2-defaults"]}
    elif design == "community":
        members = _draw_community(genomes, 4, 1 + index % 2, rng)
        depths = np.minimum(rng.lognormal(np.log(5), 0.8, len(members)), 25)
    elif design == "shallow":
        assembler, mixed = SHALLOW_TURNS[index % len(SHALLOW_TURNS)]
        members = _draw_community(genomes, 2, mixed, rng) if mixed else _draw_species(genomes, 3, rng)
        depths = rng.uniform(2, 3.5, len(members))
        assemblies = {assembler: ["minimap2", END_TO_END[index % len(END_TO_END)]]}
    elif design == RIVALS:
        members = _draw_species(genomes, 1, rng)
        depths = np.exp(rng.uniform(np.log(7), np.log(40), 1))
        assemblies = _rival_assemblies("spades", index, rng)
    elif design == MIXED_RIVALS:
        members = _draw_community(genomes, 3, index % 2, rng)
        depths = np.clip(rng.lognormal(np.log(10), 0.8, len(members)), 2, 40)
        assemblies = _rival_assemblies("metaspades", index, rng)
    elif design == LONG:
        members = _draw_community(genomes, 1 + index % 3 // 2, int(index % 3 > 0), rng)[:3]
        # Only training has shallow genomes, so that the test speaks of 15x and more.
        depths = np.exp(rng.uniform(np.log(7 if split == "train" else 16), np.log(35), len(members)))
        platform = LONG_PLATFORMS[index % len(LONG_PLATFORMS)]
        protocol = Protocol(round(rng.uniform(4000, 11_000)), 0, 0, chimeras=0.01, platform=platform)
        settings = _long_read_assemblies(split, index, platform, depths.max())
        if split == "train" and index >= MADE_STRAINS_FROM:
            members, depths, settings = members[:1], rng.uniform(5, 11, 1), [ONE_STRAIN]
        assemblies = {setting: [platform] for setting in settings}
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
        protocol=protocol,
        assemblies=assemblies,
    )


def draw_recipes(corpus: Corpus, samples: str, seed: int) -> list[Recipe]:
    """`samples` is SPLIT:DESIGN:COUNT, or several with commas between."""
    recipes = {}
    for entry in samples.split(","):
        if not (found := re.fullmatch(f"({'|'.join(SPLITS)}):({'|'.join(DESIGNS)}):([0-9]+)", entry.strip())):
            raise AuditError(f"{entry!r}: is not SPLIT:DESIGN:COUNT. The designs are {', '.join(DESIGNS)}.")
        for index in range(int(found[3])):
            recipe = draw_recipe(corpus, found[1], found[2], index, seed)
            recipes[recipe.name] = recipe
    return list(recipes.values())
