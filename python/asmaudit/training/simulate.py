"""Building a data set: genomes to reads to assemblies to labels and mappings. Resumable, sample by sample."""

import logging
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.files import atomic, scratch
from asmaudit.inputs.bases import Codes, decode
from asmaudit.inputs.fasta import write_fasta
from asmaudit.mapping import map_reads
from asmaudit.programs import require
from asmaudit.tables import write_table
from asmaudit.training.assemblers import ASSEMBLERS, assemble
from asmaudit.training.corpus import Corpus
from asmaudit.training.labels import label_assembly
from asmaudit.training.planting import plant_errors
from asmaudit.training.recipes import SINGLE_END, Recipe, draw_recipe
from asmaudit.training.repeats import repeat_regions
from asmaudit.training.sequencing import Molecule, simulate_reads

log = logging.getLogger(__name__)

# A planted sample is a slice of a chromosome, as long as gives about this many sequenced bases.
PLANTED_READ_BASES = 12_000_000
SHORTEST_SLICE = 250_000


def _true_sequences(recipe: Recipe, corpus: Corpus, rng: np.random.Generator) -> dict[str, list[Codes]]:
    genomes = {genome: corpus.sequences(genome) for genome in recipe.depths}
    if recipe.design != "planted":
        return genomes
    [(genome, depth)] = recipe.depths.items()
    chromosome = max(genomes[genome], key=len)
    size = min(len(chromosome), max(SHORTEST_SLICE, int(PLANTED_READ_BASES / depth)))
    start = rng.integers(len(chromosome) - size + 1)
    return {genome: [chromosome[start : start + size]]}


def _unpaired(reads: list[Path], folder: Path) -> Path:
    """Both mates as one single-end file. One alone would leave holes wherever only the other built the assembly."""
    joined = folder / f"unpaired_{reads[0].name}"
    with joined.open("wb") as target:
        for mates in reads:
            with mates.open("rb") as source:
                shutil.copyfileobj(source, target)
    return joined


def build_sample(recipe: Recipe, corpus: Corpus, folder: Path, threads: int) -> None:
    """Write one sample's folder, laid out as docs/training.md describes."""
    rng = np.random.default_rng(recipe.seed)
    genomes = _true_sequences(recipe, corpus, rng)
    sequenced = repeat_regions(genomes) if recipe.design == "repeats" else genomes
    molecules = [
        Molecule(codes, recipe.depths[genome], circular=recipe.design != "repeats")
        for genome, sequences in sequenced.items()
        for codes in sequences
    ]
    references = pd.DataFrame(
        [
            (f"{genome}:{number}", genome, len(codes), recipe.depths[genome])
            for genome, sequences in genomes.items()
            for number, codes in enumerate(sequences)
        ],
        columns=["reference", "genome", "length", "depth"],
    )
    with scratch(folder) as work:
        fastas = {genome: work / f"genome_{number}.fa" for number, genome in enumerate(genomes)}
        for genome, sequences in genomes.items():
            write_fasta(((str(number), decode(codes)) for number, codes in enumerate(sequences)), fastas[genome])
        reads = simulate_reads(molecules, recipe.protocol, recipe.seed, work)
        for assembler, mappings in recipe.assemblies.items():
            if assembler in ASSEMBLERS:
                records = assemble(assembler, reads, threads)
            else:
                contigs = plant_errors(molecules[0].codes, rng, misassemble=assembler != "planted-0")
                records = [(f"contig_{number}", decode(codes)) for number, codes in enumerate(contigs)]
            assembly = folder / assembler / "assembly.fa.gz"
            write_fasta(records, assembly)
            label_assembly(assembly, fastas, assembly.parent, threads)
            for mapping in mappings:
                mapper, mates = ("minimap2", [_unpaired(reads, work)]) if mapping == SINGLE_END else (mapping, reads)
                map_reads(assembly, mates, assembly.with_name(f"{mapping}.bam"), mapper, threads)
    write_table(references, folder / "references.tsv")
    write_table(corpus.table.loc[list(genomes)].reset_index(), folder / "genomes.tsv")
    recipe.write(folder / "recipe.json")


def simulate(
    corpus: Corpus, dataset: Path, split: str, design: str, count: int, seed: int = 1, threads: int = 1
) -> pd.DataFrame:
    """Build samples 0 to count - 1 of one design and split, skipping those that exist. Returns a row for each."""
    require("art_illumina", "metaquast.py", "minimap2", "bowtie2", "samtools")
    recipes = [draw_recipe(corpus, split, design, index, seed) for index in range(count)]
    for recipe in recipes:
        if not (dataset / recipe.name).exists():
            log.info("Simulating %s", recipe.name)
            with atomic(dataset / recipe.name) as partial:
                build_sample(recipe, corpus, partial, threads)
    return pd.DataFrame({"sample": recipe.name, "genomes": len(recipe.depths)} for recipe in recipes)
