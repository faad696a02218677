"""Building the database of protein families: a consensus for each cluster of the training genomes' proteins.

KO-labelled proteins only name the families, so test genomes are as new to the database as a user's are.
"""

import logging
from pathlib import Path

import pandas as pd

from asmaudit.bins.search import Search, read_hits, search_proteins
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_records, write_fasta
from asmaudit.parallel import ordered_map
from asmaudit.programs import run_piped
from asmaudit.training.proteomes import Proteomes

log = logging.getLogger(__name__)

PROTEIN_LENGTHS = range(60, 1600)
CLUSTER_OPTIONS = "--min-seq-id 0.4 -c 0.8 -s 3 --cluster-steps 2"
# The search's time grows with the consensus sequences, and the model's with the families.
MOST_SEQUENCES, MOST_FAMILIES = 24_000, 8000
FEWEST_GENOMES = 3
# Alike clusters are one family unless more than this share of the rarer one's genomes hold both, as paralogues.
MOST_OVERLAP = 0.25
KIN_OPTIONS = "--evalue 1e-10 --query-cover 70 --subject-cover 70 --mid-sensitive"


def _cluster(proteomes: Proteomes, genomes: list[str], work: Path) -> tuple[list[str], list[set[int]]]:
    """The commonest clusters' consensus sequences, and the genomes that hold each."""

    def mmseqs(words: str) -> None:
        run_piped(["mmseqs", *words.split()], cwd=work)

    records = (
        (f"{owner}_{gene}", protein)
        for owner, genes in enumerate(ordered_map(proteomes.genes, genomes, proteomes.threads))
        for gene, protein in enumerate(genes["protein"])
        if len(protein) in PROTEIN_LENGTHS
    )
    write_fasta(records, work / "proteins.faa")
    threads = f"--threads {proteomes.threads}"
    log.info("Clustering the proteins of %d genomes", len(genomes))
    mmseqs("createdb proteins.faa proteins --dbtype 1")
    mmseqs(f"cluster proteins clusters tmp {CLUSTER_OPTIONS} {threads}")
    mmseqs(f"createtsv proteins proteins clusters members.tsv {threads}")
    members = pd.read_csv(work / "members.tsv", sep="\t", names=["cluster", "protein"])
    holders = members["protein"].str.partition("_")[0].astype(int).groupby(members["cluster"]).agg(set)
    sizes = holders.map(len).sort_values(ascending=False, kind="stable").head(MOST_SEQUENCES)
    kept = sizes.index[sizes >= min(FEWEST_GENOMES, len(genomes))]
    keys = pd.read_csv(work / "proteins.lookup", sep="\t", names=["key", "protein", "file"], index_col="protein")
    keys.loc[kept, "key"].sort_values().to_csv(work / "kept.txt", index=False, header=False)
    mmseqs("createsubdb kept.txt clusters kept")
    mmseqs(f"result2profile proteins proteins kept profiles {threads}")
    mmseqs(f"profile2consensus profiles consensus {threads}")
    mmseqs("lndb proteins_h consensus_h")
    mmseqs("convert2fasta consensus consensus.faa")
    sequences = {name.strip(): sequence.upper() for name, sequence in read_records(work / "consensus.faa")}
    return [sequences[cluster] for cluster in kept], list(holders[kept])


def join_clusters(holders: list[set[int]], alike: list[tuple[int, int]]) -> list[list[int]]:
    """Families of clusters, the commonest first. `alike` has pairs of clusters, the likest first."""
    family_of, members = list(range(len(holders))), {cluster: [cluster] for cluster in range(len(holders))}
    genomes = [set(own) for own in holders]
    for pair in alike:
        one, other = sorted(family_of[cluster] for cluster in pair)
        rarer = min(len(genomes[one]), len(genomes[other]))
        if one != other and len(genomes[one] & genomes[other]) <= MOST_OVERLAP * rarer:
            genomes[one] |= genomes[other]
            for cluster in members[other]:
                family_of[cluster] = one
            members[one] += members.pop(other)
    return [members[family] for family in sorted(members, key=lambda family: -len(genomes[family]))]


def build_database(proteomes: Proteomes, genomes: list[str], ko_proteins: Path | None, database: Path) -> None:
    """`ko_proteins` is FASTA whose names end in `~KO`. A family is named `KO.number`, or else `F.number`."""
    with scratch(database.parent) as work:
        sequences, holders = _cluster(proteomes, genomes, work)
        queries, hits = work / "queries.faa", work / "hits.tsv"
        write_fasta(((f"0_{cluster}", sequence) for cluster, sequence in enumerate(sequences)), queries)
        write_fasta(((f"~{cluster}", sequence) for cluster, sequence in enumerate(sequences)), work / "self.faa")
        search_proteins(queries, Search(work / "self.faa", KIN_OPTIONS, 12), hits, proteomes.threads)
        alike = read_hits(hits).sort_values("bitscore", ascending=False, kind="stable")
        families = join_clusters(holders, list(zip(alike["gene"], alike["family"].astype(int), strict=True)))
        kos = pd.Series(dtype=str)
        if ko_proteins:
            search_proteins(queries, Search(ko_proteins), hits, proteomes.threads)
            kos = read_hits(hits).set_index("gene")["family"].astype(str)
    records = []
    for number, clusters in enumerate(families[:MOST_FAMILIES]):
        name = next(iter(kos.reindex(clusters).mode()), "F")
        records += [(f"{cluster}~{name}.{number}", sequences[cluster]) for cluster in clusters]
    write_fasta(records, database)
