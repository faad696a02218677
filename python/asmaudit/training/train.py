"""`asmaudit train`: each function fits one model and writes its folder, with the card and the genomes used."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from asmaudit.bins.search import DATABASE, Search, database_families
from asmaudit.contigs.choice import contig_model_identity, is_resmico, keras_file
from asmaudit.contigs.model import load_contig_model
from asmaudit.devices import choose_device
from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.models import DEEPCHECK, DEFAULT, RESMICO, StoredModel, open_model
from asmaudit.score.model import ScoreModel, load_score_model
from asmaudit.training.corpus import Corpus
from asmaudit.training.dataset import Case, genomes_of, read_cases, sample_numbers
from asmaudit.training.families import build_database
from asmaudit.training.fit_contigs import fit_contig_model
from asmaudit.training.fit_long import fit_long_trees
from asmaudit.training.fit_score import fit_weights, scorable_cases
from asmaudit.training.gene_maps import GENE_MAPS, GeneMaps, choose_genomes, choose_mags, map_genes, read_gene_maps
from asmaudit.training.proteomes import Proteomes
from asmaudit.training.recipes import LONG, SCORED_DESIGNS
from asmaudit.training.sealing import new_model, seal, with_genomes_of


def _seal_contigs(
    folder: Path, cases: list[Case], start_from: str | Path | None, options: str, data: dict[str, Any], **more: str
) -> pd.DataFrame:
    genomes = genomes_of(cases)
    data = {"samples": sample_numbers(cases), "labels": "MetaQUAST, on simulated reads' assemblies"} | data
    if start_from:
        options += " --start-from START"
        data["started_from"] = contig_model_identity(start_from)
        if keras_file(start_from):
            data["credit"] = "Begun from ResMiCo's weights (Mineeva et al. 2023, MIT), whose genomes are not listed."
        else:
            genomes = with_genomes_of(open_model("contigs", start_from).folder, genomes)
    return seal(folder, "contigs", genomes, f"--dataset DATASET {options}", data, **more)


def train_contigs(
    dataset: Path,
    outdir: Path,
    seed: int = 1,
    threads: int = 1,
    start_from: str | Path | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """Fit on the train samples; stop on the validation samples. `start_from` is a model to add to."""
    if start_from and is_resmico(start_from):
        raise AuditError(f"{start_from}: is a ResMiCo model. Add --model resmico to train it further.")
    # As a context, a device is where new tensors go.
    with choose_device(device, threads), new_model(outdir) as folder:
        start = load_contig_model(start_from) if start_from else None
        train, validation = (read_cases(dataset, split, threads) for split in ("train", "validation"))
        fit_contig_model(train, validation, start, seed, threads).save(folder)
        return _seal_contigs(folder, train + validation, start_from, f"--seed {seed}", {})


def _seal_with_long_reads(
    folder: Path, start: StoredModel, cases: list[Case], command: str, **data: str
) -> pd.DataFrame:
    """The card of `start` still speaks for the short-read part."""
    question = start.card["question"]
    long_reads = {"command": f"asmaudit train {command} --outdir MODEL", "samples": sample_numbers(cases), **data}
    kept = {key: value for key, value in start.card.items() if key.endswith("_figures") and "long_read" not in key}
    options = start.card["command"].removeprefix(f"asmaudit train {question} ").removesuffix(" --outdir MODEL")
    genomes = with_genomes_of(start.folder, genomes_of(cases))
    return seal(folder, question, genomes, options, start.card["data"] | {"long_reads": long_reads}, **kept)


def train_long_reads(
    dataset: Path, outdir: Path, seed: int = 1, threads: int = 1, start_from: str | Path = DEFAULT
) -> pd.DataFrame:
    """Write a copy of the contig model `start_from`, with its trees for long reads fitted anew."""
    stored = open_model("contigs", start_from)
    with new_model(outdir) as folder:
        train, validation = (read_cases(dataset, split, threads, [LONG]) for split in ("train", "validation"))
        replace(load_contig_model(start_from), long_trees=fit_long_trees(train, validation, seed, threads)).save(folder)
        return _seal_with_long_reads(folder, stored, train + validation, f"long-reads --dataset DATASET --seed {seed}")


def train_resmico(
    dataset: Path,
    outdir: Path,
    seed: int = 1,
    threads: int = 1,
    start_from: str | Path | None = None,
    all_features: bool = False,
    epochs: int = 60,
    device: str = "auto",
) -> pd.DataFrame:
    """Fit ResMiCo's network on the cases that Bowtie2 mapped end to end."""
    from asmaudit.contigs.resmico.features import ALL_FEATURES, PUBLISHED_FEATURES
    from asmaudit.contigs.resmico.model import load_resmico
    from asmaudit.training.fit_resmico import fit_resmico

    if start_from and not is_resmico(start_from):
        raise AuditError(f"{start_from}: is not a ResMiCo model, so --model resmico cannot start from it")
    target = choose_device(device, threads)
    with new_model(outdir) as folder:
        start = load_resmico(start_from) if start_from else None
        features = ALL_FEATURES if all_features else start.features if start else PUBLISHED_FEATURES
        train, validation = (read_cases(dataset, split, threads) for split in ("train", "validation"))
        model, auprc = fit_resmico((train, validation), features, start, epochs, seed, target, threads)
        model.save(folder)
        options = f"--model resmico --epochs {epochs} --seed {seed}" + " --all-features" * all_features
        data = {"validation_auprc": round(auprc, 3)}
        return _seal_contigs(folder, train + validation, start_from, options, data, method=RESMICO)


def train_score(dataset: Path, outdir: Path, contig_model: str | Path = DEFAULT, threads: int = 1) -> pd.DataFrame:
    """Fit on the train and validation samples, with the breakpoints that `contig_model` finds in them."""
    with new_model(outdir) as folder:
        cases = [
            case for split in ("train", "validation") for case in read_cases(dataset, split, threads, SCORED_DESIGNS)
        ]
        ScoreModel(fit_weights(scorable_cases(cases, load_contig_model(contig_model), threads))).save(folder)
        data = {"samples": sample_numbers(cases), "contig_model": open_model("contigs", contig_model).identity}
        return seal(folder, "score", genomes_of(cases), "--dataset DATASET", data)


def train_long_score(
    dataset: Path, outdir: Path, start_from: str | Path = DEFAULT, contig_model: str | Path = DEFAULT, threads: int = 1
) -> pd.DataFrame:
    """Write a copy of the score model `start_from`, with its weights for long reads fitted anew."""
    stored, identity = open_model("score", start_from), open_model("contigs", contig_model).identity
    with new_model(outdir) as folder:
        cases = [case for split in ("train", "validation") for case in read_cases(dataset, split, threads, [LONG])]
        weights = fit_weights(scorable_cases(cases, load_contig_model(contig_model), threads))
        load_score_model(start_from)._replace(long=weights).save(folder)
        return _seal_with_long_reads(folder, stored, cases, "long-score --dataset DATASET", contig_model=identity)


def prepare_genomes(proteomes: Proteomes, workdir: Path, ko_proteins: Path | None) -> tuple[pd.DataFrame, GeneMaps]:
    isolates, mags = choose_genomes(proteomes.corpus), choose_mags(proteomes.corpus)
    if set(isolates["split"]) != {"train", "validation"}:
        raise AuditError("the manifest needs isolate genomes in both the train and the validation split")
    genomes = pd.concat([isolates, mags])
    if not (workdir / DATABASE).exists():
        sources = [*isolates.query("split == 'train'").drop_duplicates("family").index]
        build_database(proteomes, [*sources, *mags.drop_duplicates("organism").index], ko_proteins, workdir / DATABASE)
    if not (workdir / GENE_MAPS).exists():
        found = map_genes(proteomes, list(genomes.index), Search(workdir / DATABASE))
        found.with_families(database_families(workdir / DATABASE)).write(workdir / GENE_MAPS)
    maps = read_gene_maps(workdir / GENE_MAPS)
    if list(maps.genomes) != list(genomes.index):
        raise AuditError(f"{workdir}: was made from another manifest. Use a new folder.")
    return genomes, maps


def train_bins(
    corpus: Corpus,
    workdir: Path,
    outdir: Path,
    seed_proteins: Path | None = None,
    bins: int = 45_000,
    seed: int = 1,
    threads: int = 1,
    device: str = "auto",
    start_from: str | Path | None = None,
) -> pd.DataFrame:
    """Build the family database and the gene maps in `workdir`, unless they are there already, then fit.

    A model in `start_from` keeps its database, and gains the genomes as references.
    """
    from asmaudit.bins.model import load_bin_model
    from asmaudit.training.fit_bins import fit_bin_model

    target = choose_device(device, threads)
    stored = open_model("bins", start_from) if start_from else None
    if stored and stored.card.get("method") == DEEPCHECK:
        raise AuditError(f"{start_from}: is a DeepCheck model. Add --model deepcheck to train it further.")
    with new_model(outdir) as folder:
        if stored:
            # A folder of its own, so that hits to another database are never taken for hits to this one.
            maps_folder = workdir / stored.card["sha256"][DATABASE][:12]
            with atomic(maps_folder / DATABASE) as partial:
                shutil.copyfile(stored.folder / DATABASE, partial)
        else:
            maps_folder = workdir
        proteomes = Proteomes(corpus, workdir / "genes", threads)
        genomes, maps = prepare_genomes(proteomes, maps_folder, seed_proteins)
        start = load_bin_model(stored.folder) if stored else None
        model, whole = fit_bin_model(maps, proteomes, genomes, start, bins, seed, target)
        model.save(folder)
        shutil.copyfile(maps_folder / DATABASE, folder / DATABASE)
        data: dict[str, Any] = {"protein_families": len(maps.families), "genomes_that_looked_whole": len(whole)}
        if stored:
            genomes, data["started_from"] = with_genomes_of(stored.folder, genomes), stored.identity
        source = "--start-from START" if stored else "--seed-proteins KO_PROTEINS"
        command = f"--genomes MANIFEST --genome-dir GENOMES {source} --workdir WORK --bins {bins} --seed {seed}"
        return seal(folder, "bins", genomes, command, data)
