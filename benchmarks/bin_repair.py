#!/usr/bin/env python3
"""What `asmaudit repair --bins` would remove, against the truth about each contig."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from bin_peers import run_metabat

from asmaudit.audit import judge_files, search_bins
from asmaudit.bins.contents import Contents, read_arrays
from asmaudit.bins.members import Members
from asmaudit.bins.predict import predict_bins
from asmaudit.bins.search import Search, read_hits, search_proteins
from asmaudit.cli.runner import new_app, run_app
from asmaudit.contigs.model import load_contig_model
from asmaudit.contigs.predict import predict_contigs
from asmaudit.curate.join import join_bins
from asmaudit.curate.repair_bins import REMOVAL_CHANCE
from asmaudit.devices import choose_device
from asmaudit.inputs.bins import find_bins
from asmaudit.inputs.fasta import write_fasta
from asmaudit.models import DEFAULT, open_model
from asmaudit.training.corpus import read_corpus
from asmaudit.training.dataset import Case, cases_in
from asmaudit.training.evaluate_bins import contigs_of, open_test_genomes
from asmaudit.training.recipes import draw_recipe
from asmaudit.training.sealing import read_genomes
from asmaudit.training.simulate import simulate
from asmaudit.training.simulated_bins import Source

app = new_app(__doc__)

LONGEST_PLASMID = 500_000
GENERA_PER_FAMILY = 2


def _show(contigs: pd.DataFrame, group: str) -> None:
    """Each `group` counts equally in the first figure."""
    contigs = contigs.assign(removed=contigs["length"] * (contigs["foreign"] >= REMOVAL_CHANCE))
    for (subset, origin), rows in contigs.groupby(["subset", "origin"]):
        sums = rows.groupby(group)[["removed", "length"]].sum()
        print(
            f"{subset}, {origin}: {(sums['removed'] / sums['length']).mean():.2%} of bases removed by {group}, "
            f"{rows['removed'].sum() / rows['length'].sum():.2%} in all, "
            f"{(rows['removed'] > 0).sum()} of {len(rows)} contigs"
        )


def _with_phage_genes(work: Path, phage_proteins: Path) -> np.ndarray:
    """For each row of bin_contigs.tsv, from what `search_bins` left in `work`."""
    search_proteins(work / "p.faa", Search(phage_proteins), work / "phage.tsv")
    hits, marks = read_hits(work / "phage.tsv"), []
    stored = zip(read_arrays(work / "c.npz", Contents), read_arrays(work / "c.npz", Members), strict=True)
    for owner, (contents, members) in enumerate(stored):
        marks.append(np.isin(members.row, contents.contig[hits["gene"][hits["owner"] == owner]]))
    return np.concatenate(marks)


@app.command()
def simulated(manifest: Path, genome_dir: Path, phage_proteins: Path, split: str = "test", threads: int = 1) -> None:
    """A clean bin and a mixed one of each genome, with no reads. PHAGE_PROTEINS marks the contigs of prophages."""
    genomes, sequences, drawer = open_test_genomes(read_corpus(manifest, genome_dir), split)
    hosts = genomes.reset_index().drop_duplicates("genus").groupby("family").head(GENERA_PER_FAMILY)
    rng, truth = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for host, family, status in zip(hosts.index, hosts["family"], hosts["status"], strict=True):
            source = str(
                rng.choice([str(one) for one in (Source.PHYLUM, Source.DISTANT) if one in drawer.sources(host)])
            )
            plasmids = [own for own in sequences[host][1:] if status == "complete" and len(own) < LONGEST_PLASMID]
            for subset, added in {"clean": [], "mixed": [(Source(source), rng.uniform(0.05, 0.2))]}.items():
                parts = drawer.draw(host, rng.uniform(0.6, 1), added, rng.random() < 0.5, rng).parts
                pieces = [(bases, part.source) for part in parts for bases in contigs_of(part, sequences[part.genome])]
                write_fasta(
                    ((f"c{number}", one[0]) for number, one in enumerate(pieces)), work / f"bins/{host}.{subset}.fa"
                )
                for number, (bases, donor) in enumerate(pieces):
                    is_plasmid = not donor and any(bases in plasmid for plasmid in plasmids)
                    truth.append(
                        (f"{host}.{subset}", f"c{number}", subset, family, "foreign" if donor else "native", is_plasmid)
                    )
        stored = open_model("bins")
        searched = search_bins(find_bins([work / "bins"]), work, stored, None, threads)
        members = predict_bins(searched, stored, choose_device("cpu", threads)).members
        members["is_phage"] = _with_phage_genes(work, phage_proteins)
    rows = members.merge(pd.DataFrame(truth, columns=["bin", "contig", "subset", "family", "origin", "is_plasmid"]))
    native = rows[rows["origin"] == "native"].assign(subset="both")
    kinds = (native[native[f"is_{kind}"]].assign(origin=f"native {kind}") for kind in ("plasmid", "phage"))
    _show(pd.concat([rows, *kinds]), "family")


def _origins(case: Case, members: pd.DataFrame) -> pd.Series:
    """By the genus that a contig's longest alignment is to, and the genus of most of its bin."""
    alignments = case.labels("alignments")
    longest = alignments.iloc[np.argsort(alignments["start"] - alignments["end"])].drop_duplicates("contig")
    references = members["contig"].map(longest.set_index("contig")["reference"])
    genus = references.str.rpartition(":")[0].map(read_genomes(case.sample_folder)["genus"]).rename("genus")
    dominant = members["length"].groupby([members["bin"], genus]).sum().groupby("bin").idxmax().str[1]
    is_plasmid = references.map(case.sample_table("references").set_index("reference")["length"]) < LONGEST_PLASMID
    kinds = [genus.isna(), genus != members["bin"].map(dominant), is_plasmid]
    return pd.Series(np.select(kinds, ["unaligned", "foreign", "native plasmid"], "native"), members.index)


def _community(manifest: Path, genome_dir: Path, dataset: Path, threads: int) -> Case:
    """Twelve small genomes at like depths, which a binner finds hard to part."""
    corpus, rng = read_corpus(manifest, genome_dir), np.random.default_rng(0)
    small = corpus.table.query("split == 'test' and status == 'complete' and total_length < 2_500_000")
    depths = {str(genome): round(rng.uniform(5, 9), 2) for genome in small.drop_duplicates("genus").index[:12]}
    recipe = replace(draw_recipe(corpus, "test", "community", 0, seed=1), name="test-binning-000", depths=depths)
    simulate([replace(recipe, assemblies={"megahit.k27-55": ["minimap2"]})], corpus, dataset, threads)
    return cases_in(dataset / recipe.name)[0]


@app.command()
def metabat(manifest: Path, genome_dir: Path, dataset: Path, threads: int = 1) -> None:
    """A community is simulated into DATASET and assembled, and MetaBAT 2 bins it."""
    case = _community(manifest, genome_dir, dataset, threads)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        alone = judge_files(find_bins(run_metabat(case, work)), work, DEFAULT, None, threads, "cpu")
        contigs = predict_contigs(case.evidence, load_contig_model(DEFAULT), threads).contigs
        joined = join_bins(alone, case.assembly, contigs, [], work)
    audits = {"bins alone": alone.members, "with depth": joined.members}
    rows = pd.concat(members.assign(subset=name, origin=_origins(case, members)) for name, members in audits.items())
    print(f"{len(alone.bins)} bins of {len(case.recipe.depths)} genomes")
    is_clean = (rows["origin"] != "foreign").groupby(rows["bin"]).transform("all")
    _show(rows.assign(subset=rows["subset"] + np.where(is_clean, ", clean", ", mixed")), "bin")


if __name__ == "__main__":
    run_app(app)
