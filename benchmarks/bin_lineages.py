#!/usr/bin/env python3
"""The bin model on lineages that it has not met. Bins are cut from gene maps, so that proteomes can take part."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from asmaudit.bins.model import BinModel, clip_percentages, load_bin_model
from asmaudit.bins.predict import ESTIMATES, MEASURES
from asmaudit.bins.search import DATABASE, Search, database_families
from asmaudit.cli.runner import new_app, run_app
from asmaudit.devices import choose_device
from asmaudit.models import DEFAULT, open_model
from asmaudit.training.corpus import read_corpus
from asmaudit.training.fit_bins import fit_bin_model
from asmaudit.training.gene_maps import GeneMaps, looks_whole, map_genes
from asmaudit.training.labelled_bins import BinMaker
from asmaudit.training.metrics import figures, interval_holds, mean_error, r_squared, weigh_families
from asmaudit.training.proteomes import Proteomes
from asmaudit.training.train import prepare_genomes

app = new_app(__doc__)

BINS_PER_GENOME = 20
REDUCED_CODING_BASES = 1_000_000


@torch.no_grad()
def _judge(
    model: BinModel,
    maps: GeneMaps,
    proteomes: Proteomes,
    genomes: pd.DataFrame,
    least_complete: float,
    most_added: float,
) -> pd.DataFrame:
    maker, rng = (
        BinMaker(maps, proteomes, genomes, genomes[:0], model.references.essential.numpy()),
        np.random.default_rng(0),
    )
    tables = []
    for host in range(len(genomes)):
        sources = maker.drawer.sources(host)
        added = [(sources[rng.integers(len(sources))], rng.uniform(0, most_added)) for _ in range(BINS_PER_GENOME)]
        drawn = (maker.drawer.draw(host, rng.uniform(least_complete, 1), [one], False, rng) for one in added)
        bins, _, truth = zip(*(maker.label(simulated, rng) for simulated in drawn), strict=True)
        quantiles = clip_percentages(model(model.describe(model.inputs(bins)))).flatten(1).numpy()
        table = pd.DataFrame(np.hstack([quantiles, truth]), columns=[*ESTIMATES, *(f"true_{one}" for one in MEASURES)])
        tables.append(table.assign(phylum=genomes["phylum"].iloc[host], family=genomes["family"].iloc[host]))
    return pd.concat(tables, ignore_index=True)


def _show(rows: pd.DataFrame) -> None:
    measures = {}
    for name in MEASURES:
        measures[f"{name} R2"] = r_squared(name, f"true_{name}")
        measures[f"{name} mean error"] = mean_error(name, f"true_{name}", "weight")
        measures[f"{name} in its 90% interval"] = interval_holds(name, "weight")
    subsets = [("all", rows), *rows.groupby("phylum")]
    results = [one for name, own in subsets for one in figures(str(name), weigh_families(own), "family", measures)]
    print(pd.DataFrame(results).to_string(index=False))


@app.command()
def phyla(manifest: Path, genome_dir: Path, workdir: Path, names: list[str], model: str = DEFAULT) -> None:
    """One genome of each species of these phyla, in bins 5-100% complete and 0-35% contaminated."""
    corpus, folder = read_corpus(manifest, genome_dir), open_model("bins", model).folder
    choose_device("cpu", threads=1)
    proteomes = Proteomes(corpus, workdir / "genes", threads=1)
    genomes = corpus.table[corpus.table["phylum"].isin(names)].drop_duplicates("species_cluster")
    maps = map_genes(proteomes, list(genomes.index), Search(folder / DATABASE))
    maps = maps.with_families(database_families(folder / DATABASE))
    _show(_judge(load_bin_model(folder), maps, proteomes, genomes.reset_index(), 0.05, 0.35))


@app.command()
def reduced(manifest: Path, genome_dir: Path, workdir: Path, folds: int = 2, bins: int = 14_000) -> None:
    """Complete genomes with under 1 Mb of genes, each judged by a fit that saw nothing of its order.

    WORKDIR is that of 'asmaudit train bins'. Its protein families were clustered with these orders among the rest.
    """
    proteomes = Proteomes(read_corpus(manifest, genome_dir), workdir / "genes", threads=1)
    genomes, maps = prepare_genomes(proteomes, workdir, None)
    is_small = np.add.reduceat(maps.end - maps.start, maps.first_gene[:-1]) < REDUCED_CODING_BASES
    isolates = genomes.reset_index().assign(is_small=is_small).query("status != 'MAG'")
    isolates = isolates[looks_whole(maps.counts()[isolates.index], isolates)]
    small = isolates.query("is_small and status == 'complete'").drop_duplicates("species_cluster")
    orders, tables = small["order"].value_counts().index, []
    for fold in range(folds):
        is_held = genomes["order"].isin(orders[fold::folds])
        rest = genomes.assign(
            split=genomes["split"].mask(is_held, "held"),
            published_completeness=genomes["published_completeness"].mask(is_held, ""),
        )
        model, _ = fit_bin_model(maps, proteomes, rest, None, bins, 1, choose_device("cpu", threads=1))
        tables.append(_judge(model, maps, proteomes, small[small["order"].isin(orders[fold::folds])], 0.5, 0.1))
    _show(pd.concat(tables))


if __name__ == "__main__":
    run_app(app)
