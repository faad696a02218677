"""Building the marker database.

KO-labelled proteins only seed and name the families. Every sequence in the result is from a training genome,
so test genomes are as new to the database as a user's are.
"""

from pathlib import Path

import pandas as pd

from asmaudit.bins.search import SINGLE_COPY_SHARE, Search
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_records, write_fasta
from asmaudit.training.proteomes import Proteomes

SEQUENCES_PER_FAMILY = 30


def _markers(proteomes: Proteomes, pilot: pd.DataFrame, seeds: Path) -> set[str]:
    hits = proteomes.search(list(pilot.index), Search(seeds))
    single = pd.crosstab(hits["genome"], hits["family"]) == 1
    shares = single.groupby(pilot["domain"]).mean()
    return set(shares.columns[(shares >= SINGLE_COPY_SHARE).any()])


def _spread_over_lineages(members: pd.DataFrame) -> pd.DataFrame:
    """For each family, take phyla and classes in turn, the much-sequenced ones a little more often."""
    members = members.sample(frac=1, random_state=0)
    members = members.assign(turn=members.groupby(["family", "class"]).cumcount()).sort_values("turn", kind="stable")
    phyla = members.groupby(["family", "phylum"])
    members["turn"] = (phyla.cumcount() + 0.5) / phyla["turn"].transform("size") ** 0.5
    return members.sort_values(["family", "turn"], kind="stable").groupby("family").head(SEQUENCES_PER_FAMILY)


def build_database(proteomes: Proteomes, genomes: pd.DataFrame, seeds: Path, database: Path) -> None:
    """Write the database from the training `genomes`. `seeds` is protein FASTA whose names end in `~KO`."""
    sources = genomes.drop_duplicates("family")
    markers = _markers(proteomes, sources.drop_duplicates("class"), seeds)
    with scratch(database.parent) as work:
        kept = ((name, protein) for name, protein in read_records(seeds) if name.split("~")[-1] in markers)
        write_fasta(kept, work / "seeds.faa")
        hits = proteomes.search(list(sources.index), Search(work / "seeds.faa"))
    best = hits.sort_values("bitscore", ascending=False, kind="stable").drop_duplicates(["genome", "family"])
    members = _spread_over_lineages(best.join(sources[["phylum", "class"]], on="genome"))
    names = (f"{number}~{family}" for number, family in enumerate(members["family"]))
    write_fasta(zip(names, members["protein"], strict=True), database)
