"""Building a data set: genomes to reads to assemblies to labels and mappings. Resumable, step by step."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.files import atomic, scratch
from asmaudit.inputs.bases import Codes, decode, encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.programs import require
from asmaudit.tables import write_table
from asmaudit.training.assemblers import assemble
from asmaudit.training.corpus import Corpus
from asmaudit.training.dataset import ASSEMBLY
from asmaudit.training.labels import label_assembly
from asmaudit.training.planting import plant_errors
from asmaudit.training.recipes import RECIPE, REJOINED, RESEQUENCED, SINGLE_END, Recipe, read_recipe, resequenced
from asmaudit.training.rejoining import rejoin
from asmaudit.training.repeats import repeat_regions
from asmaudit.training.sequencing import Molecule, simulate_reads

log = logging.getLogger(__name__)

GENOMES, READS = "genomes", "reads"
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


def _genome_fastas(recipe: Recipe, folder: Path) -> dict[str, Path]:
    return {genome: folder / GENOMES / f"{number}.fa" for number, genome in enumerate(recipe.depths)}


def _reads(folder: Path) -> list[Path]:
    return [folder / READS / f"reads_{mate}.fq" for mate in (1, 2)]


def _sequence(recipe: Recipe, genomes: dict[str, list[Codes]], folder: Path) -> list[Path]:
    molecules = [
        Molecule(codes, recipe.depths[genome], circular=not recipe.is_cut_down)
        for genome, sequences in (repeat_regions(genomes) if recipe.is_cut_down else genomes).items()
        for codes in sequences
    ]
    return simulate_reads(molecules, recipe.protocol, recipe.seed, folder)


def sequence_sample(recipe: Recipe, corpus: Corpus, folder: Path) -> None:
    """Write the true genomes, their two tables and the reads."""
    genomes = _true_sequences(recipe, corpus, np.random.default_rng(recipe.seed))
    for genome, fasta in _genome_fastas(recipe, folder).items():
        write_fasta(((str(number), decode(codes)) for number, codes in enumerate(genomes[genome])), fasta)
    references = [
        (f"{genome}:{number}", genome, len(codes), recipe.depths[genome])
        for genome, sequences in genomes.items()
        for number, codes in enumerate(sequences)
    ]
    write_table(pd.DataFrame(references, columns=["reference", "genome", "length", "depth"]), folder / "references.tsv")
    write_table(corpus.table.loc[list(genomes)].reset_index(), folder / "genomes.tsv")
    with atomic(folder / READS) as partial:
        _sequence(recipe, genomes, partial)


def _numbered(contigs: list[Codes]) -> list[tuple[str, str]]:
    return [(f"contig_{number}", decode(codes)) for number, codes in enumerate(contigs)]


def assemble_sample(recipe: Recipe, folder: Path, assembler: str, threads: int) -> None:
    """A rejoined assembly needs the real one, which the recipe lists first."""
    rng = np.random.default_rng([recipe.seed, list(recipe.assemblies).index(assembler)])
    if recipe.design == "planted":
        [fasta] = _genome_fastas(recipe, folder).values()
        [(_, sequence)] = read_fasta(fasta)
        records = _numbered(plant_errors(encode(sequence), rng, misassemble=assembler != "planted-0"))
    elif assembler == REJOINED:
        real = read_fasta(folder / next(iter(recipe.assemblies)) / ASSEMBLY)
        records = _numbered(rejoin([encode(sequence) for _, sequence in real], rng))
    else:
        records = assemble(assembler, _reads(folder), folder, threads)
    write_fasta(records, folder / assembler / ASSEMBLY)


def label_sample(recipe: Recipe, folder: Path, assembler: str, threads: int) -> None:
    label_assembly(folder / assembler / ASSEMBLY, _genome_fastas(recipe, folder), folder / assembler, threads)


def map_sample(recipe: Recipe, folder: Path, assembler: str, mapping: str, threads: int) -> None:
    mapper, reads, target = mapping, _reads(folder), folder / assembler
    with scratch(target) as work:
        if mapping == SINGLE_END:
            mapper, reads = "minimap2", [_unpaired(reads, work)]
        elif mapping == RESEQUENCED:
            genomes = {
                genome: [encode(bases) for _, bases in read_fasta(fasta)]
                for genome, fasta in _genome_fastas(recipe, folder).items()
            }
            mapper, reads = "minimap2", _sequence(resequenced(recipe, assembler), genomes, work)
        map_reads(target / ASSEMBLY, reads, target / f"{mapping}.bam", mapper, threads)


def build_sample(recipe: Recipe, corpus: Corpus, folder: Path, threads: int) -> None:
    """Run the steps whose results `folder` lacks. recipe.json comes last, and marks the sample as whole."""
    if (folder / RECIPE).exists():
        if read_recipe(folder / RECIPE) != recipe:
            raise AuditError(f"{folder}: was made from another seed or manifest. Use a new folder.")
        return
    log.info("Simulating %s", recipe.name)
    # A half-made sample is resumed only under the recipe that began it.
    work = folder.with_name(f".{folder.name}.{recipe.digest}")
    if not (work / READS).exists():
        sequence_sample(recipe, corpus, work)
    for assembler, mappings in recipe.assemblies.items():
        if not (work / assembler / ASSEMBLY).exists():
            assemble_sample(recipe, work, assembler, threads)
        if not (work / assembler / "breakpoints.tsv").exists():
            label_sample(recipe, work, assembler, threads)
        for mapping in mappings:
            if not (work / assembler / f"{mapping}.bam.csi").exists():
                map_sample(recipe, work, assembler, mapping, threads)
    shutil.rmtree(work / READS)
    shutil.rmtree(work / GENOMES)
    recipe.write(work / RECIPE)
    work.rename(folder)


def simulate(recipes: Sequence[Recipe], corpus: Corpus, dataset: Path, threads: int = 1) -> pd.DataFrame:
    """Build the samples that `dataset` lacks. Returns a row for each recipe."""
    require("art_illumina", "metaquast.py", "minimap2", "bowtie2", "samtools")
    for recipe in recipes:
        build_sample(recipe, corpus, dataset / recipe.name, threads)
    return pd.DataFrame({"sample": recipe.name, "genomes": len(recipe.depths)} for recipe in recipes)
