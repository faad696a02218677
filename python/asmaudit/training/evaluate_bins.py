"""`asmaudit evaluate bins`: bins cut from held-out genomes, written as FASTA and audited as users' are."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asmaudit.audit import audit_bins
from asmaudit.bins.genes import in_calling_order
from asmaudit.bins.predict import MEASURES
from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.models import DEFAULT
from asmaudit.tables import OK
from asmaudit.training.corpus import Corpus, without_kept_out
from asmaudit.training.evaluate import refuse_seen_families
from asmaudit.training.metrics import (
    figures,
    interval_holds,
    mean_error,
    papers_measures,
    weigh_families,
    write_evaluation,
)
from asmaudit.training.simulated_bins import BinDrawer, Part, SimulatedBin, Source, profile_tiles

USABLE, LIKE_MAGS = "50-100% complete, 0-10% contaminated", "the same, lost and gained as a binner would"
MIXED, NEW_PHYLA = "10-80% from another phylum", "phyla not trained on, 5-100% complete, 0-35% contaminated"
BINS_OF_NEW_PHYLA = 10


def contigs_of(part: Part, sequences: list[str]) -> list[str]:
    """A draft genome's own contig ends cut the part further."""
    joined, ends = "".join(sequences), np.cumsum([len(sequence) for sequence in sequences])
    contigs = []
    for start, end in zip(part.starts, part.ends, strict=True):
        cuts = [start, *ends[(start < ends) & (ends < end)], end]
        contigs += [joined[left:right] for left, right in pairwise(cuts)]
    return contigs


def draw_tests(
    drawer: BinDrawer, host: int, is_new_phylum: bool, rng: np.random.Generator
) -> Iterator[tuple[str, Source, SimulatedBin]]:
    """Each bin with its subset and the source of its contamination."""
    sources = drawer.sources(host)
    # Few genomes have close relatives to hand, so those that do are given them.
    turns = [*sources[1:2], sources[rng.integers(len(sources))]]
    for subset, source in [*((USABLE, source) for source in turns), (LIKE_MAGS, sources[rng.integers(len(sources))])]:
        yield (
            subset,
            source,
            drawer.draw(host, rng.uniform(0.5, 1), [(source, rng.uniform(0, 0.1))], subset != USABLE, rng),
        )
    if Source.DISTANT in sources:
        added = [(Source.DISTANT, rng.uniform(0.1, 0.8))]
        yield MIXED, Source.DISTANT, drawer.draw(host, rng.uniform(max(0.5, added[0][1] / 0.9), 1), added, False, rng)
    for _ in range(BINS_OF_NEW_PHYLA * is_new_phylum):
        source = sources[rng.integers(len(sources))]
        yield NEW_PHYLA, source, drawer.draw(host, rng.uniform(0.05, 1), [(source, rng.uniform(0, 0.35))], False, rng)


def open_test_genomes(corpus: Corpus, split: str) -> tuple[pd.DataFrame, list[list[str]], BinDrawer]:
    """A few genomes of each genus, their sequences, and what draws bins from them."""
    table = without_kept_out(corpus.table, "bins")
    genomes = table.query("split == @split and kind == 'genome'").sort_values("status", kind="stable")
    genomes = genomes.groupby("species_cluster").head(2).groupby(["family", "genus"]).head(3)
    if genomes.empty:
        raise AuditError(f"the manifest has no isolate genome with DNA in the {split} split")
    sequences = [in_calling_order(contig for _, contig in read_fasta(corpus.path(genome))) for genome in genomes.index]
    joined = ["".join(contigs) for contigs in sequences]
    return genomes, sequences, BinDrawer(genomes, list(map(len, joined)), list(map(profile_tiles, joined)))


def write_test_bins(corpus: Corpus, split: str, folder: Path) -> pd.DataFrame:
    """Bins of one genome of each genus, with donors from the whole split. Returns their truth."""
    table = without_kept_out(corpus.table, "bins")
    genomes, sequences, drawer = open_test_genomes(corpus, split)
    is_new_phylum = ~genomes["phylum"].isin(table.loc[table["split"] != split, "phylum"]).to_numpy()
    rng, rows = np.random.default_rng(0), []
    for host in np.flatnonzero(~genomes.duplicated(["family", "genus"])).tolist():
        for number, (subset, source, simulated) in enumerate(draw_tests(drawer, host, is_new_phylum[host], rng)):
            contigs = [contig for part in simulated.parts for contig in contigs_of(part, sequences[part.genome])]
            name = f"{genomes.index[host]}.{number}"
            write_fasta(((f"c{index}", contig) for index, contig in enumerate(contigs)), folder / f"{name}.fa")
            truth = {"true_completeness": simulated.completeness, "true_contamination": simulated.contamination}
            rows.append(
                {"bin": name, "subset": subset, "source": source, **genomes.iloc[host][["family", "phylum"]], **truth}
            )
    return pd.DataFrame(rows)


def bin_figures(predictions: pd.DataFrame) -> list[dict[str, Any]]:
    """Families count equally, except in R2."""
    results = figures("all", predictions, "family", {"given a figure": lambda rows: (rows["status"] == OK).mean()})
    judged = predictions[predictions["status"] == OK]
    for subset, rows in [("all", judged), *judged.groupby("subset")]:
        for name in MEASURES:
            measures = papers_measures(name, "weight") | {f"{name} in its 90% interval": interval_holds(name, "weight")}
            results += figures(str(subset), weigh_families(rows), "family", measures)
    measures = {"contamination mean error": mean_error("contamination", "true_contamination", "weight")}
    for source, rows in judged[judged["subset"] == USABLE].groupby("source"):
        results += figures(f"{USABLE}, {source}", weigh_families(rows), "family", measures)
    return results


def evaluate_bins(
    corpus: Corpus,
    outdir: Path,
    model: str | Path = DEFAULT,
    split: str = "test",
    threads: int = 1,
    device: str = "auto",
    database: Path | None = None,
) -> pd.DataFrame:
    refuse_seen_families("bins", model, corpus.table[corpus.table["split"] == split], split)
    with scratch(outdir) as work:
        truth = write_test_bins(corpus, split, work / "bins")
        table = audit_bins([work / "bins"], work, model=model, database=database, threads=threads, device=device)
    predictions = truth.merge(table, on="bin")
    return write_evaluation(predictions, bin_figures(predictions), outdir)
