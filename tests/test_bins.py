import re

import numpy as np
import pandas as pd
import pytest

from asmaudit.audit import audit_bins
from asmaudit.bins.contents import sketch_proteins
from asmaudit.bins.genes import call_genes
from asmaudit.bins.members import describe_members
from asmaudit.bins.model import TOTALS
from asmaudit.bins.predict import assign_tiers
from asmaudit.bins.proteins import RESIDUES
from asmaudit.bins.results import member_table
from asmaudit.bins.rna import find_rna_genes, find_trnas
from asmaudit.errors import AuditError
from asmaudit.inputs.bases import decode, encode, reverse_complement
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.interpret import explain_bins
from asmaudit.parallel import ordered_map
from asmaudit.tables import read_table
from helpers import asmaudit, random_bases


@pytest.fixture(scope="module")
def table(tmp_path_factory, genomes, bins):
    folder = tmp_path_factory.mktemp("many_bins")
    genome = genomes["H_pylori_G27"]
    write_fasta([("c", genome)], folder / "whole.fa")
    write_fasta([("c", genome), ("d", genomes["H_pylori_Puno120"][:500_000])], folder / "mixed.fa")
    foreign = [genomes["S_aureus_N315"][start : start + 8000] for start in range(0, 2_500_000, 40_000)]
    own = [genome[start : start + 20_000] for start in range(0, len(genome), 20_000)]
    write_fasta(((f"c{number}", contig) for number, contig in enumerate(own + foreign)), folder / "foreign.fa")
    write_fasta([("c", random_bases(np.random.default_rng(0), 150_000))], folder / "random.fa")
    # Stops in every frame, as in DNA that codes for nothing.
    barren = [
        (f"b{number}", "TTAATTAATTAA".join(random_bases(np.random.default_rng([number, at]), 60) for at in range(200)))
        for number in range(5)
    ]
    write_fasta([*read_fasta(bins / "part.1.fa.gz"), *barren], folder / "barren.fa")
    unpolished = ((name, re.sub("(.{900}).", r"\1", bases)) for name, bases in read_fasta(bins / "part.1.fa.gz"))
    write_fasta(unpolished, folder / "unpolished.fa")
    write_fasta([("c", "ACGT")], folder / "tiny.fa")
    write_fasta([("c", "N" * 120_000)], folder / "gap.fa")
    rng = np.random.default_rng(0)
    unknown = ["".join(rng.choice(list(RESIDUES), 100)) for _ in range(3000)]
    write_fasta([("c", "MKLEE-PQ")], folder / "aligned.faa")
    genes = call_genes(bases for _, bases in read_fasta(bins / "part.1.fa.gz")).genes
    write_fasta((("same name", f"{gene.protein.lower()}*") for gene in genes), folder / "protein.fa")
    write_fasta((("p", text) for text in [*unknown, *(gene.protein for gene in genes)]), folder / "diluted.faa")
    write_fasta([("c", "ACGT"), ("c", "ACGT")], folder / "twice.fa")
    shuffled = [(name, bases.lower()) for name, bases in read_fasta(bins / "part.1.fa.gz")][::-1]
    write_fasta(shuffled, folder / "007.fa")
    return audit_bins([folder, bins], tmp_path_factory.mktemp("out"), threads=2).set_index("bin")


@pytest.mark.parametrize(
    ("name", "completeness", "contamination", "tier"),
    [
        ("whole", 100, 0, "high"),
        ("part.1", 40, 0, "low"),
        ("mixed", 100, 30, "contaminated"),
        ("foreign", 100, 30, "contaminated"),
    ],
)
def test_estimates_are_near_the_truth(table, name, completeness, contamination, tier):
    row = table.loc[name]
    assert row["completeness"] == pytest.approx(completeness, abs=8)
    assert row["contamination"] == pytest.approx(contamination, abs=2 + contamination / 3)
    assert row["completeness_low"] <= row["completeness"] <= row["completeness_high"] <= 100
    assert row["tier"] == tier


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty", "is empty"),
        ("unpolished", "frameshifts"),
        ("tiny", "marker"),
        ("gap", "marker"),
        ("random", "marker"),
        ("aligned", "not an amino acid"),
        ("twice", "duplicate"),
        ("diluted", "too few of its genes"),
    ],
)
def test_a_bad_bin_has_a_status_and_no_figure(table, name, cause):
    assert cause in table.at[name, "status"]
    assert table.loc[name, ["completeness", "contamination", "tier"]].isna().all()


def test_a_bin_whose_gene_calling_fails_loses_no_other(tmp_path, monkeypatch):
    def call_or_fail(contigs):
        if len(contigs) > 1:
            raise MemoryError
        return call_genes(contigs)

    monkeypatch.setattr("asmaudit.bins.proteins.call_genes", call_or_fail)
    write_fasta([("a", "ACGT"), ("b", "ACGT")], tmp_path / "bins/failing.fa")
    write_fasta([("a", "ACGT")], tmp_path / "bins/other.fa")
    failing, other = audit_bins(tmp_path / "bins", tmp_path)["status"]
    assert failing == "too little memory to call its genes"
    assert "marker" in other


def test_contigs_without_genes_are_contamination(table):
    assert table.at["barren", "contamination"] - table.at["part.1", "contamination"] == pytest.approx(4.3, abs=1)
    assert table.at["barren", "foreign_contigs"] == table.at["part.1", "foreign_contigs"] + 5


def test_rna_genes_are_found_in_a_genome_and_not_by_chance(table):
    columns = ["rrna_5s", "rrna_16s", "rrna_23s", "trnas"]
    assert (table.loc["whole", columns] >= [90, 90, 90, 20]).all()
    assert not table.loc["random", columns[:3]].any()
    assert table.loc["protein", columns].isna().all()


def test_a_contig_of_rrna_genes_is_neither_barren_nor_foreign(genomes):
    genome = genomes["H_pylori_G27"]
    start = genome.index("GTGCCAGCAGCCGCGGTAA" if "GTGCCAGCAGCCGCGGTAA" in genome else "TTACCGCGGCTGCTGGCAC")
    records = [("long", genome[:120_000]), ("16S", genome[start - 800 : start + 800])]
    _, with_rrna = find_rna_genes([bases for _, bases in records])
    members = describe_members(records, np.array([110_000, 0]), with_rrna)
    assert (list(members.is_operon), list(members.is_barren)) == ([False, True], [False, False])
    assert list(member_table(members, pd.DataFrame({"foreign": [0.1]}))["foreign"].isna()) == [False, True]


def test_contig_order_case_and_batch_change_nothing(table, full_run):
    figures = table.columns.drop(["file", "binner"])
    alone = read_table(full_run / "bins.tsv").set_index("bin")
    for other in (table.loc["007"], alone.loc["part.1"]):
        pd.testing.assert_series_equal(
            table.loc["part.1", figures], other[figures], check_names=False, check_exact=True
        )


def test_threads_lose_no_trna(bins):
    contigs = [bases for _, bases in read_fasta(bins / "part.1.fa.gz")]
    assert list(ordered_map(find_trnas, [contigs] * 30, 3)) == [find_trnas(contigs)] * 30


def test_proteins_give_the_figures_of_their_contigs(table):
    assert table.at["protein", "markers"] == table.at["part.1", "markers"]
    # Not equal, since only contigs show how much was left to chance.
    assert table.at["protein", "completeness"] == pytest.approx(table.at["part.1", "completeness"], abs=1.5)
    assert table.loc["protein", ["length", "gc", "genetic_code"]].isna().all()


@pytest.mark.parametrize(("code", "recoded"), [(11, []), (4, ["TGG"]), (25, ["GGA", "GGG", "GGT"])])
def test_the_genetic_code_is_found(genomes, code, recoded):
    bases = genomes["H_pylori_G27"][:200_000]
    genes = [bases[gene.start : gene.end] for gene in call_genes([bases]).genes]
    turned = [decode(reverse_complement(encode(gene))) if gene[1:3] != "TG" else gene for gene in genes]
    frames = [[gene[at : at + 3] for at in range(0, len(gene) - 3, 3)] for gene in turned]
    rewritten = ["".join("TGA" if codon in recoded else codon for codon in codons) + "TAA" for codons in frames]
    assert call_genes(["TTAATTAATTAAGGAGGTTTAAA".join(rewritten)]).genetic_code == code


@pytest.mark.parametrize("seed", range(3))
def test_sketches_tell_equal_from_alike_from_unrelated_proteins(seed):
    rng = np.random.default_rng(seed)
    proteins = ["".join(rng.choice(list(RESIDUES), rng.integers(200, 400))) for _ in range(100)]
    changed = [f"{protein[:100]}X{protein[101:]}" for protein in proteins]
    sketches = sketch_proteins(proteins)
    assert (sketch_proteins(["M", *proteins[::-1]])[:0:-1] == sketches).all()
    is_same = sketch_proteins(changed) == sketches
    assert not is_same[:, 0].any()
    assert is_same[:, 1:].mean() > 0.85
    assert len(np.unique(sketches)) == sketches.size


def test_explain_lists_missing_genes_and_sums_over_groups(bins, tmp_path):
    groups, names = tmp_path / "groups.csv", tmp_path / "names.tsv"
    groups.write_text("\ufeffBin;Group\r\npart.1.fa.gz; NA\r\n")
    with pytest.raises(AuditError, match="no group for the bin 'empty'"):
        explain_bins(bins, tmp_path, groups=groups)
    names.write_text("".join(f"ko:K{number:05d}\tgene {number}\n" for number in range(30_000)))
    asmaudit("explain", "--bins", bins / "part.1.fa.gz", "--groups", groups, "--names", names, "--outdir", tmp_path)
    features, genes = read_table(tmp_path / "bin_features.tsv"), read_table(tmp_path / "bin_genes.tsv")
    assert features[~features["feature"].isin(TOTALS)].query("measure == 'completeness'")["points"].sum() > 0
    assert (genes["finding"] == "missing").sum() > 50
    assert not set(genes.query("finding == 'missing'")["feature"]) & set(features["feature"])
    genes = genes[genes["feature"].str.startswith("K")]
    assert len(genes) > 50
    assert list(genes["gene"]) == [f"gene {int(ko[1:6])}" for ko in genes["feature"]]
    summed = read_table(tmp_path / "group_features.tsv")
    assert set(summed["group"]) == {"NA"}
    assert summed["points"].sum() == pytest.approx(features["points"].sum())


def test_the_command_takes_a_list_file_and_gives_the_figures_of_a_full_run(bins, full_run, tmp_path):
    (tmp_path / "bins.txt").write_text("\r\n".join(map(str, bins.iterdir())))
    asmaudit("bins", tmp_path / "bins.txt", "--outdir", tmp_path)
    alone = read_table(tmp_path / "bins.tsv")
    assert alone.equals(read_table(full_run / "bins.tsv")[alone.columns])


def test_only_empty_bins_still_give_rows(bins, tmp_path):
    assert list(audit_bins(bins / "empty.fa", tmp_path)["status"]) == ["the file is empty: it holds no sequence"]


def test_tiers_follow_mimag_at_the_edges():
    tiers = assign_tiers(pd.Series([90.1, 90, 95, 50, 49.9, 95]), pd.Series([4.9, 0, 5, 9.9, 0, 10]))
    assert list(tiers) == ["near-complete", "medium", "medium", "medium", "low", "contaminated"]
