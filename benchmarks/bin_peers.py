#!/usr/bin/env python3
"""The bin model beside miComplete, on a real binner's bins, and beside MAGs' published values."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from speed import measure_cost

from asmaudit.audit import audit_bins
from asmaudit.bins.genes import call_genes
from asmaudit.bins.predict import MEASURES
from asmaudit.cli.runner import new_app, run_app
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.models import DEFAULT
from asmaudit.programs import run_piped
from asmaudit.tables import OK, read_table
from asmaudit.training.corpus import read_corpus
from asmaudit.training.dataset import Case, cases_in
from asmaudit.training.evaluate_bins import USABLE, write_test_bins
from asmaudit.training.metrics import interval_holds, mean_error, weigh_families

app = new_app(__doc__)


@app.command()
def micomplete(genomes: Path, genome_dir: Path, program: Path, model: str = DEFAULT, threads: int = 1) -> None:
    """One usable test bin of each genus. PROGRAM is miComplete, which is told the domain and given our proteins."""
    corpus = read_corpus(genomes, genome_dir)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        truth = write_test_bins(corpus, "test", work / "bins").query(f"subset == '{USABLE}'")
        truth = truth.assign(genome=truth["bin"].str.rpartition(".")[0]).drop_duplicates("genome")
        paths = [work / "bins" / f"{one}.fa" for one in truth["bin"]]
        theirs = []
        for path, domain in zip(paths, corpus.table.loc[truth["genome"], "domain"], strict=True):
            genes = call_genes(bases for _, bases in read_fasta(path)).genes
            write_fasta(((f"g{number}", gene.protein) for number, gene in enumerate(genes)), work / "p.faa")
            options = ["--format", "faa", "--hmms", "Arch131" if domain == "Archaea" else "Bact105", "-o", "out.tsv"]
            run_piped([program.absolute(), "p.faa", *options], cwd=work)
            theirs.append(100 * pd.read_csv(work / "out.tsv", sep="\t", comment="#")["Completeness"].iloc[-1])
        rows = truth.assign(miComplete=theirs).merge(audit_bins(paths, work, model=model, threads=threads), on="bin")
    rows = weigh_families(rows[rows["status"] == OK])
    for column in ("completeness", "miComplete"):
        print(f"{column}: mean error {mean_error(column, 'true_completeness', 'weight')(rows):.2f} on {len(rows)} bins")


def _truth_of(case: Case, fasta: Path) -> dict[str, float]:
    """From MetaQUAST's alignments. The dominant genome is the one of which the bin holds most bases."""
    lengths = {name: len(bases) for name, bases in read_fasta(fasta)}
    references, alignments = case.sample_table("references").set_index("reference"), case.labels("alignments")
    held = pd.Series(0, references.index)
    for reference, rows in alignments[alignments["contig"].isin(list(lengths))].groupby("reference"):
        is_held = np.zeros(rows["reference_end"].max(), bool)
        for start, end in zip(rows["reference_start"], rows["reference_end"], strict=True):
            is_held[start:end] = True
        held[str(reference)] = is_held.sum()
    by_genome = references.assign(held=held).groupby("genome")[["held", "length"]].sum()
    own, length = by_genome.nlargest(1, "held").iloc[0]
    other = max(sum(lengths.values()) - own, 0)
    return {"true_completeness": 100 * own / length, "true_contamination": 100 * other / length}


def run_metabat(case: Case, work: Path) -> list[Path]:
    run_piped(["jgi_summarize_bam_contig_depths", "--outputDepth", work / "depth.tsv", case.bam])
    options = ["-a", work / "depth.tsv", "-o", work / "bins/bin", "-m", "1500", "--seed", "1", "-t", "1"]
    run_piped(["metabat2", "-i", case.assembly, *map(str, options)])
    return sorted(work.glob("bins/*.fa"))


@app.command()
def metabat(samples: list[Path], model: str = DEFAULT, threads: int = 1) -> None:
    """SAMPLES are folders of simulated whole communities, each of which MetaBAT 2 bins."""
    tables = []
    for case in (cases_in(sample)[0] for sample in samples):
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            if paths := run_metabat(case, work):
                table = audit_bins(paths, work, model=model, threads=threads).reset_index(drop=True)
                truth = pd.DataFrame(_truth_of(case, work / "bins" / file) for file in table["file"])
                tables.append(table.join(truth).assign(sample=case.recipe.name))
    rows = pd.concat(tables)
    print(rows[["sample", "bin", *MEASURES, *(f"true_{name}" for name in MEASURES), "status"]].round(1).to_string())
    judged = rows[rows["status"] == OK]
    for name in MEASURES:
        error, held = mean_error(name, f"true_{name}")(judged), interval_holds(name)(judged)
        print(f"{name}: mean error {error:.2f}, {held:.0%} within the interval, on {len(judged)} bins")


@app.command()
def published(manifest: Path, genome_dir: Path, model: str = DEFAULT, threads: int = 1) -> None:
    """MANIFEST lists MAGs, with `published_tool`, `published_completeness` and `published_contamination`."""
    mags = read_table(manifest)
    with tempfile.TemporaryDirectory() as work:
        table = audit_bins([genome_dir / f"{name}.fna.gz" for name in mags["id"]], work, model=model, threads=threads)
    rows = mags.drop(columns="status").merge(table, left_on="id", right_on="bin")
    gaps = [f"{name}_gap" for name in MEASURES]
    rows[gaps] = rows[list(MEASURES)] - rows[[f"published_{name}" for name in MEASURES]].to_numpy(float)
    print(rows["status"].value_counts().to_string())
    tools = rows["published_tool"]
    summary = {"MAGs": rows[gaps].groupby(tools).count(), "mean": rows[gaps].groupby(tools).mean()}
    print(pd.concat(summary | {"mean size": rows[gaps].abs().groupby(tools).mean()}, axis=1).round(1).to_string())
    widest = rows.loc[rows[gaps].abs().max(axis=1).nlargest(10).index]
    print(widest[["id", "organism", "phylum", "length", *MEASURES, *gaps]].round(1).to_string())


def checkm2_seconds(bins: Path, database: Path, work: Path) -> float:
    """CPU for CheckM2's steps on a folder of plain FASTA bins: Prodigal twice, and DIAMOND."""
    seconds = 0.0
    for path in sorted(bins.absolute().iterdir()):
        for code in (4, 11):
            options = f"-p single -q -m -f gff -g {code} -o genes.gff -a {code}.faa"
            seconds += measure_cost(["prodigal", "-i", path, *options.split()], work)[1]
        with (work / "all.faa").open("a") as proteins:
            proteins.write((work / "11.faa").read_text())
    options = "--threads 1 --max-target-seqs 1 --query-cover 80 --subject-cover 80 --id 30 --evalue 1e-5"
    search = ["diamond", "blastp", "--query", "all.faa", "--out", "hits.tsv", *options.split()]
    return seconds + measure_cost([*search, "--db", database.absolute()], work)[1]


@app.command()
def speed(bins: Path, database: Path) -> None:
    """CPU for a folder of plain FASTA bins, beside CheckM2's steps with DATABASE."""
    with tempfile.TemporaryDirectory() as name:
        work, count = Path(name), len(list(bins.iterdir()))
        _, ours, peak = measure_cost(["asmaudit", "bins", bins.absolute(), "--outdir", ".", "--threads", "1"], work)
        theirs = checkm2_seconds(bins, database, work)
    print(f"CPU seconds a bin: {ours / count:.1f} in {peak:.0f} MB; CheckM2's steps {theirs / count:.1f}")


if __name__ == "__main__":
    run_app(app)
