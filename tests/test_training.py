"""The training commands, end to end on a slice of a real genome."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from asmaudit.audit import audit_bins, audit_contigs, audit_score
from asmaudit.bins.genes import call_genes
from asmaudit.bins.model import load_bin_model
from asmaudit.bins.search import DATABASE, database_families
from asmaudit.contigs.model import load_contig_model
from asmaudit.errors import AuditError
from asmaudit.evidence.kmers import NO_KMER, hash_kmers
from asmaudit.inputs.bases import decode, encode, reverse_complement
from asmaudit.inputs.fasta import write_fasta
from asmaudit.interpret import explain_model
from asmaudit.models import open_model
from asmaudit.score.model import load_score_model
from asmaudit.tables import read_table
from asmaudit.training.assemblers import assemble
from asmaudit.training.corpus import RANKS, read_corpus
from asmaudit.training.evaluate import evaluate_score
from asmaudit.training.evaluate_bins import evaluate_bins
from asmaudit.training.evaluate_contigs import evaluate_contigs
from asmaudit.training.evaluate_long import evaluate_long_reads
from asmaudit.training.families import join_clusters
from asmaudit.training.fit_long import junctions
from asmaudit.training.recipes import draw_recipe, draw_recipes
from asmaudit.training.rejoining import rejoin
from asmaudit.training.sequencing import Protocol
from asmaudit.training.simulate import simulate
from asmaudit.training.simulated_bins import BinDrawer, Source
from asmaudit.training.train import train_bins, train_contigs, train_long_reads, train_long_score, train_score
from helpers import ROOT, asmaudit, random_bases, run

# One slice stands in for three families: these tests are of the machinery, not of accuracy.
SOURCES = {"train": "first", "validation": "second", "test": "third"}
SAMPLES = "train:planted:1,validation:planted:1,test:planted:1"


@pytest.fixture(scope="module")
def manifest(tmp_path_factory, genomes):
    folder = tmp_path_factory.mktemp("corpus")
    rows = []
    for split, name in SOURCES.items():
        write_fasta([("c", genomes["H_pylori_G27"][500_000:650_000])], folder / f"{name}.fna.gz")
        taxa = dict.fromkeys(RANKS, name) | {"domain": "Bacteria"}
        about = {"kind": "genome", "status": "complete", "organism": name, "total_length": 150_000}
        rows.append({"id": name, "split": split, **about, **taxa})
    pd.DataFrame(rows).to_csv(folder / "genomes.tsv", sep="\t", index=False)
    return folder / "genomes.tsv"


@pytest.fixture(scope="module")
def corpus(manifest):
    return read_corpus(manifest, manifest.parent)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("dataset")
    simulate(draw_recipes(corpus, SAMPLES, 1), corpus, folder, threads=2)
    return folder


def test_contig_and_score_models_are_trained_measured_and_used(dataset, small, tmp_path):
    train_contigs(dataset, tmp_path / "contigs")
    train_score(dataset, tmp_path / "score", tmp_path / "contigs")
    figures = evaluate_contigs(dataset, tmp_path / "a", tmp_path / "contigs")
    assert (figures.query("measure == 'misassembled contigs'")["value"] > 0).any()
    evaluate_score(dataset, tmp_path / "b", tmp_path / "score", tmp_path / "contigs")
    truth = read_table(tmp_path / "b/predictions.tsv").set_index("assembler")
    assert truth.at["planted-0", "true_misassemblies"] == 0 < truth["true_misassemblies"].sum()
    table = audit_score(small.fasta, small.bam, tmp_path, model=tmp_path / "score", contig_model=tmp_path / "contigs")
    assert 0 < table["score"].item() < 100
    assert set(read_table(tmp_path / "contigs/genomes.tsv")["split"]) == {"train", "validation"}


@pytest.mark.slow
def test_the_workflow_fine_tunes_and_resumes(manifest, dataset, tmp_path):
    options = ["--genomes", manifest, "--genome_dir", manifest.parent, "--samples", SAMPLES, "--start_from", "default"]
    environment = {"NXF_HOME": str(tmp_path), "NXF_OFFLINE": "true", "NXF_SYNTAX_PARSER": "v2"}
    for _ in range(2):
        run("nextflow-25.04.4", "run", ROOT / "train.nf", *options, "-resume", cwd=tmp_path, env=environment)
    results = tmp_path / "results"
    assert set(pd.read_csv(results / "pipeline_info/trace.tsv", sep="\t")["status"]) == {"CACHED"}
    labels = "train-planted-000/planted-1/breakpoints.tsv"
    assert (results / "dataset" / labels).read_text() == (dataset / labels).read_text()
    shipped, tuned = (load_contig_model(model).scorers["paired"].finder for model in ("default", results / "model"))
    assert tuned.num_trees() > shipped.num_trees()
    assert (
        len(read_table(results / "model/genomes.tsv"))
        == len(read_table(open_model("contigs").folder / "genomes.tsv")) + 2
    )
    assert read_table(results / "evaluation/predictions.tsv")["label"].any()


@pytest.mark.slow
def test_resmico_is_fine_tuned_on_all_its_features_and_used(dataset, small, tmp_path):
    options = ["--model", "resmico", "--start-from", "resmico", "--all-features", "--epochs", 1]
    asmaudit("train", "contigs", "--dataset", dataset, "--outdir", tmp_path / "model", *options)
    published, tuned = (
        audit_contigs(small.fasta, small.bam, tmp_path, model=model)["probability"].dropna()
        for model in ("resmico", tmp_path / "model")
    )
    assert 0 < (published - tuned).abs().max() < 0.5
    assert len(explain_model(small.fasta, small.bam, tmp_path, model=tmp_path / "model", windows=2)) == 23
    assert not evaluate_contigs(dataset, tmp_path / "figures", tmp_path / "model", "train").empty


def test_ids_and_families_are_enough_for_a_manifest(manifest, tmp_path):
    rows = {"id": list("abc"), "family": list("xyz"), "file": [f"{name}.fna.gz" for name in SOURCES.values()]}
    pd.DataFrame(rows).to_csv(tmp_path / "m.tsv", sep="\t", index=False)
    corpus = read_corpus(tmp_path / "m.tsv", manifest.parent)
    assert set(corpus.table["split"]) == set(SOURCES)
    assert [len(codes) for codes in corpus.sequences("a")] == [corpus.table.at["a", "total_length"]] == [150_000]


@pytest.mark.parametrize("seed", range(5))
def test_rejoining_makes_new_contigs_only_of_kmers_that_were_there(seed):
    rng = np.random.default_rng(seed)
    repeats = [encode(random_bases(rng, 80)) for _ in range(30)]
    copies = [copy for repeat in repeats for copy in (repeat, reverse_complement(repeat), repeat)]
    parts = [np.concatenate([encode(random_bases(rng, 400)), copies[number]]) for number in rng.permutation(90)]
    contigs = [np.concatenate([*parts[first : first + 3], encode(random_bases(rng, 300))]) for first in range(0, 90, 3)]
    rejoined = rejoin(contigs, rng)
    assert set(map(decode, rejoined)) != set(map(decode, contigs))
    before, after = (set(np.concatenate(list(map(hash_kmers, each)))) - {NO_KMER} for each in (contigs, rejoined))
    assert after <= before


def test_a_bin_model_is_trained_measured_and_used(corpus, bins, tmp_path):
    genes = call_genes([decode(corpus.sequences("first")[0])]).genes
    write_fasta(((f"p~K{number:05d}", gene.protein) for number, gene in enumerate(genes[::2])), tmp_path / "kos.faa")
    train_bins(corpus, tmp_path / "work", tmp_path / "model", tmp_path / "kos.faa", bins=500, threads=2, device="cpu")
    named = database_families(tmp_path / "model" / DATABASE).str.startswith("K")
    assert named.mean() == pytest.approx(0.5, abs=0.1)
    assert audit_bins(bins, tmp_path, model=tmp_path / "model").set_index("bin").at["part.1", "markers"] > 5
    evaluate_bins(corpus, tmp_path / "figures", tmp_path / "model", threads=2)
    assert set(read_table(tmp_path / "figures/predictions.tsv")["family"]) == {SOURCES["test"]}


@pytest.mark.slow
def test_the_workflow_adds_genomes_to_the_bin_model(manifest, tmp_path):
    options = ["--genomes", manifest, "--genome_dir", manifest.parent, "--question", "bins", "--training_bins", 100]
    environment = {"NXF_HOME": str(tmp_path), "NXF_OFFLINE": "true", "NXF_SYNTAX_PARSER": "v2"}
    run(
        "nextflow-25.04.4", "run", ROOT / "train.nf", *options, "--start_from", "default", cwd=tmp_path, env=environment
    )
    shipped, tuned = (load_bin_model(folder) for folder in (open_model("bins").folder, tmp_path / "results/model"))
    assert len(tuned.references.counts) == len(shipped.references.counts) + 1
    assert len(read_table(tmp_path / "results/evaluation/predictions.tsv")) > 0


def test_alike_clusters_are_one_family_unless_genomes_hold_both():
    holders = [{0, 1, 2, 3}, {4, 5, 6}, {0, 1, 4, 5, 7}, {8}]
    assert join_clusters(holders, [(0, 1), (1, 2), (2, 3), (0, 0)]) == [[0, 1], [2, 3]]


def test_simulation_resumes(manifest, dataset):
    recipe = dataset / "train-planted-000/recipe.json"
    written = recipe.stat().st_mtime_ns
    source = ["--genomes", manifest, "--genome-dir", manifest.parent, "--dataset", dataset]
    asmaudit("simulate", *source, "--split", "train", "--design", "planted", "--count", 1)
    assert recipe.stat().st_mtime_ns == written


def test_long_read_trees_are_trained_and_measured(corpus, tmp_path):
    recipes = [draw_recipe(corpus, split, "long", 0, 1) for split in ("train", "validation", "test")]
    cheap = {"protocol": Protocol(4000, 0, 0, chimeras=0.05, platform="hifi"), "assemblies": {"planted-1": ["hifi"]}}
    simulate(
        [replace(recipe, depths=dict.fromkeys(recipe.depths, 12), **cheap) for recipe in recipes], corpus, tmp_path
    )
    train_long_reads(tmp_path, tmp_path / "model")
    assert load_contig_model(tmp_path / "model").long_trees.num_trees() != load_contig_model().long_trees.num_trees()
    train_long_score(tmp_path, tmp_path / "score", contig_model=tmp_path / "model")
    refitted, shipped = load_score_model(tmp_path / "score"), load_score_model()
    assert refitted.short == shipped.short
    assert refitted.long != shipped.long
    figures = evaluate_long_reads(tmp_path, tmp_path).set_index("measure")["value"]
    assert figures["found"] > figures["missed"]


def test_a_block_that_others_cover_marks_no_breakpoint():
    blocks = [("a", 0, 1000), ("a", 500, 1200), ("a", 800, 2000), ("a", 2300, 3000), ("b", 0, 300), ("b", 20, 900)]
    case = SimpleNamespace(labels=lambda _: pd.DataFrame(blocks, columns=["contig", "start", "end"]))
    assert junctions(case).values.tolist() == [["a", 800, 1000], ["a", 2000, 2300]]


def test_a_recipe_depends_only_on_its_name_and_seed(corpus):
    one, again, other = (draw_recipe(corpus, "train", "repeats", 3, seed) for seed in (1, 1, 2))
    assert one == again != other


def test_a_family_in_two_splits_is_refused(manifest, tmp_path):
    pd.read_csv(manifest, sep="\t").assign(family="one").to_csv(tmp_path / "m.tsv", sep="\t", index=False)
    with pytest.raises(AuditError, match="one split"):
        read_corpus(tmp_path / "m.tsv", tmp_path)


def test_labels_find_a_known_inversion(tmp_path):
    genome = random_bases(np.random.default_rng(0), 20_000)
    turned = genome[:8000] + decode(reverse_complement(encode(genome[8000:14_000])))
    write_fasta([("chromosome", genome)], tmp_path / "genome.fa")
    write_fasta([("wrong|1", turned), ("right", genome[14_000:])], tmp_path / "contigs.fa")
    asmaudit("label", tmp_path / "contigs.fa", tmp_path / "genome.fa", "--outdir", tmp_path / "out")
    [(contig, start, _, kind)] = read_table(tmp_path / "out/breakpoints.tsv").values
    assert (contig, kind) == ("wrong|1", "inversion")
    assert start == pytest.approx(8000, abs=10)


def test_megahit_assembles_the_simulated_reads(small, tmp_path):
    assert sum(len(contig) for _, contig in assemble("megahit", small.reads, tmp_path, 2)) == pytest.approx(
        90_000, rel=0.05
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_simulated_bins_truth_follows_from_its_parts(seed):
    rng = np.random.default_rng(seed)
    taxa = pd.DataFrame({"species_cluster": [*"aabcd"], "genus": [*"aaabc"], "phylum": [*"aaaab"]})
    drawer = BinDrawer(taxa, [1_000_000, *[3_000_000] * 4], [rng.random((2, 6001)) for _ in range(5)])
    simulated = drawer.draw_for_training(0, rng)
    assert all(part.genome == list(Source).index(part.source) for part in simulated.parts[1:])
    own, *others = simulated.parts
    assert 0 < simulated.completeness == pytest.approx(own.bases / 10_000)
    assert simulated.contamination == pytest.approx(sum(part.bases for part in others) / 10_000)
    assert (own.starts[1:] >= own.ends[:-1]).all()


@pytest.mark.parametrize("question", ["contigs", "bins", "score"])
def test_shipped_models_have_test_figures_and_saw_no_test_genome(question):
    model = open_model(question)
    assert json.loads((model.folder / "card.json").read_text())["test_figures"]
    genomes = read_table(model.folder / "genomes.tsv")
    assert set(genomes.query("status != 'MAG'")["split"]) == {"train", "validation"}
    assert "test" not in set(genomes["split"])
