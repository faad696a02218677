"""Building a data set: genomes to reads to assemblies to labels and mappings. Resumable, step by step."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.evidence.kmers import hash_kmers
from asmaudit.files import atomic, scratch
from asmaudit.inputs.bases import Codes, decode, encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.programs import require
from asmaudit.tables import write_table
from asmaudit.training.assemblers import NothingAssembledError, assemble
from asmaudit.training.corpus import Corpus
from asmaudit.training.dataset import ASSEMBLY
from asmaudit.training.labels import label_assembly
from asmaudit.training.long_sequencing import simulate_long_reads
from asmaudit.training.planting import plant_errors, plant_repeats, with_rearranged_strain
from asmaudit.training.recipes import (
    CONTIG_DESIGNS,
    LONG,
    ONE_STRAIN,
    PLANTED,
    RECIPE,
    REJOINED,
    RESEQUENCED,
    SCORED_DESIGNS,
    SINGLE_END,
    Recipe,
    read_recipe,
    resequenced,
)
from asmaudit.training.rejoining import rejoin
from asmaudit.training.repeats import repeat_regions
from asmaudit.training.sequencing import Molecule, simulate_reads
from asmaudit.training.true_score import BASES, compare_with_genomes

log = logging.getLogger(__name__)

GENOMES, READS = "genomes", "reads"
# Slices of chromosomes are as long as gives about this many sequenced bases.
SLICED_READ_BASES = 12_000_000
SHORTEST_SLICE = 250_000
LONG_READ_SLICE = 150_000


def _matching_start(chromosome: Codes, other_strain: Codes) -> int:
    """Where the slice of the same length starts that shares most k-mers with another strain's."""
    shared = np.cumsum(np.append(0, np.isin(hash_kmers(chromosome), hash_kmers(other_strain))))
    size = min(len(other_strain), len(chromosome))
    return int((shared[size:] - shared[:-size]).argmax())


def true_sequences(recipe: Recipe, corpus: Corpus) -> dict[str, list[Codes]]:
    genomes = {genome: corpus.sequences(genome) for genome in recipe.depths}
    if not recipe.is_sliced:
        return genomes
    rng = np.random.default_rng(recipe.seed)
    by_species: dict[str, Codes] = {}
    wanted = max(SHORTEST_SLICE, int(SLICED_READ_BASES / sum(recipe.depths.values())))
    wanted = LONG_READ_SLICE if recipe.design == LONG else wanted
    for genome, sequences in genomes.items():
        chromosome, species = max(sequences, key=len), str(corpus.table.at[genome, "species_cluster"])
        if species in by_species:
            start = _matching_start(chromosome, by_species[species])
        else:
            start = int(rng.integers(max(len(chromosome) - wanted, 0) + 1))
        genomes[genome] = [chromosome[start : start + wanted]]
        by_species.setdefault(species, genomes[genome][0])
    if recipe.design == LONG:
        planted = plant_repeats([codes for [codes] in genomes.values()], rng)
        return {
            genome: with_rearranged_strain(codes, rng) if ONE_STRAIN in recipe.assemblies else [codes]
            for genome, codes in zip(genomes, planted, strict=True)
        }
    return genomes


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


def _genomes(recipe: Recipe, folder: Path) -> dict[str, list[Codes]]:
    fastas = _genome_fastas(recipe, folder)
    return {genome: [encode(bases) for _, bases in read_fasta(fasta)] for genome, fasta in fastas.items()}


def _reads(folder: Path) -> list[Path]:
    return sorted((folder / READS).glob("reads_?.fq"))


def _sequence(recipe: Recipe, genomes: dict[str, list[Codes]], folder: Path) -> list[Path]:
    molecules = [
        Molecule(codes, recipe.depths[genome], circular=not recipe.is_cut_down)
        for genome, sequences in (repeat_regions(genomes) if recipe.is_cut_down else genomes).items()
        for codes in sequences
    ]
    return (simulate_long_reads if recipe.design == LONG else simulate_reads)(
        molecules, recipe.protocol, recipe.seed, folder
    )


def sequence_sample(recipe: Recipe, corpus: Corpus, folder: Path) -> None:
    """Write the true genomes, their two tables and the reads."""
    genomes = true_sequences(recipe, corpus)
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
    if assembler.startswith(PLANTED):
        is_misassembled = assembler != f"{PLANTED}-0"
        planted = (
            plant_errors(codes, rng, misassemble=is_misassembled) for codes, *_ in _genomes(recipe, folder).values()
        )
        records = _numbered([contig for contigs in planted for contig in contigs])
    elif assembler == REJOINED:
        real = read_fasta(folder / next(iter(recipe.assemblies)) / ASSEMBLY)
        records = _numbered(rejoin([encode(sequence) for _, sequence in real], rng))
    else:
        records = assemble(assembler, _reads(folder), folder, threads)
    write_fasta(records, folder / assembler / ASSEMBLY)


def by_reference(genomes: dict[str, list[Codes]]) -> dict[str, Codes]:
    return {f"{genome}:{number}": codes for genome, own in genomes.items() for number, codes in enumerate(own)}


def label_sample(recipe: Recipe, folder: Path, assembler: str, threads: int) -> None:
    target = folder / assembler
    if recipe.design in (*SCORED_DESIGNS, LONG) and not (target / f"{BASES}.tsv").exists():
        compare_with_genomes(target / ASSEMBLY, by_reference(_genomes(recipe, folder)), target)
    if recipe.design in CONTIG_DESIGNS and not (target / "breakpoints.tsv").exists():
        label_assembly(target / ASSEMBLY, _genome_fastas(recipe, folder), target, threads)


def map_sample(recipe: Recipe, folder: Path, assembler: str, mapping: str, threads: int) -> None:
    mapper, reads, target = mapping, _reads(folder), folder / assembler
    with scratch(target) as work:
        if mapping == SINGLE_END:
            mapper, reads = "minimap2", [_unpaired(reads, work)]
        elif mapping == RESEQUENCED:
            mapper, reads = "minimap2", _sequence(resequenced(recipe, assembler), _genomes(recipe, folder), work)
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
        label_sample(recipe, work, assembler, threads)
        for mapping in mappings:
            if not (work / assembler / f"{mapping}.bam.csi").exists():
                map_sample(recipe, work, assembler, mapping, threads)
    shutil.rmtree(work / READS)
    shutil.rmtree(work / GENOMES)
    recipe.write(work / RECIPE)
    work.rename(folder)


def simulate(recipes: Sequence[Recipe], corpus: Corpus, dataset: Path, threads: int = 1) -> pd.DataFrame:
    """Build the samples that `dataset` lacks. Returns a row for each that it then holds."""
    require("art_illumina", "metaquast.py", "minimap2", "bowtie2", "samtools")
    built = []
    for recipe in recipes:
        try:
            build_sample(recipe, corpus, dataset / recipe.name, threads)
            built.append({"sample": recipe.name, "genomes": len(recipe.depths)})
        except NothingAssembledError as error:
            log.warning("%s is left out: %s", recipe.name, error)
    return pd.DataFrame(built)
