import numpy as np
import pandas as pd
import pytest

from asmaudit.audit import audit_bins
from asmaudit.bins.results import read_bin_results
from asmaudit.curate.depths import depth_odds
from asmaudit.curate.repair_bins import repair_bins
from asmaudit.errors import AuditError
from asmaudit.inputs.bases import encode
from asmaudit.inputs.binning import read_binning
from asmaudit.inputs.bins import find_bins
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.tables import read_table
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import asmaudit


@pytest.fixture(scope="module")
def audited(tmp_path_factory, genomes):
    """One bin from two binners. It has four contigs of another genome, and a misjoin. One binner renamed them."""
    folder = tmp_path_factory.mktemp("join")
    own, other = genomes["H_pylori_G27"], genomes["S_aureus_N315"]
    contigs = {f"own{start}": own[start : start + 6000] for start in range(0, 1_600_000, 20_000)}
    foreign = {f"other{start}": other[start : start + 8000] for start in range(500_000, 2_500_000, 500_000)}
    molecules = [
        Molecule(encode(bases), 20 if name in foreign else 7, False) for name, bases in (contigs | foreign).items()
    ]
    reads = simulate_reads(molecules, Protocol(150, 350, 50), 1, folder)
    contigs["misjoined"] = contigs["own0"][:3000] + contigs["own20000"][3000:]
    contigs |= {"own0": contigs["own0"][3000:], "own20000": contigs["own20000"][:3000], **foreign}
    write_fasta(contigs.items(), folder / "assembly.fa")
    write_fasta(
        [*((f"renamed_{name}", bases) for name, bases in contigs.items()), ("new", own[7000:9000])], folder / "one/b.fa"
    )
    (folder / "two.tsv").write_text("".join(f"{name} len=1\tb\r\n" for name in contigs))
    map_reads(folder / "assembly.fa", reads, folder / "reads.bam")
    map_reads(folder / "assembly.fa", reads[:1], folder / "other.bam")
    inputs = "--assembly assembly.fa --bam reads.bam --coverage-bam other.bam --bins one --bins two.tsv --outdir out"
    asmaudit("run", *inputs.split(), cwd=folder)
    return folder


def test_a_bin_gets_its_contigs_evidence_even_under_other_names(audited):
    bins = read_table(audited / "out/bins.tsv").set_index("binner")
    assert list(bins.index) == ["one", "two.tsv"]
    assert list(bins["unmatched_contigs"]) == [1, 0]
    assert np.allclose(bins["depth"], 7, atol=0.5)
    assert list(bins["misassembled_contigs"]) == [1, 1]
    assert list(bins["misassembled_bases"]) == [6000, 6000]
    assert not bins["strain_mixture"].any()


def test_foreign_contigs_are_named_with_reasons(audited):
    members = read_table(audited / "out/bin_contigs.tsv").query("binner == 'one'").set_index("assembly_contig")
    suspects = members[members["foreign"] > 0.5]
    assert len(suspects) >= 3
    assert suspects.index.str.startswith("other").all()
    assert all("depth" in reasons and "composition" in reasons for reasons in suspects["reasons"])
    assert "breakpoint" in members.at["misjoined", "reasons"]


def test_the_tracks_show_the_misjoin(audited):
    track = pd.read_csv(audited / "out/spanning_pairs.bedgraph", sep="\t", skiprows=1, header=None)
    spanning = track[track[0] == "misjoined"].set_index(1)[3]
    assert spanning[3000] == 0 < spanning.median()


def test_exports_have_each_bin_under_a_name_of_its_own(audited):
    bins = read_table(audited / "out/bins.tsv")
    drep = pd.read_csv(audited / "out/exports/drep_genome_info.csv")
    assert list(drep) == ["genome", "completeness", "contamination"]
    assert list(drep["genome"]) == ["one_b.fa", "two.tsv_b.fa"]
    checkm2 = read_table(audited / "out/exports/multiqc_data/quality_report.tsv")
    assert list(checkm2["Completeness"]) == list(bins["completeness"])
    assert checkm2["GC_Content"].between(0.3, 0.45).all()
    assert list(read_table(audited / "out/exports/ena_genomes.tsv")["genome_coverage"]) == list(bins["depth"])


def test_multiqc_does_not_take_our_figures_for_checkm2s(audited):
    from multiqc import config

    [export] = audited.glob("out/**/quality_report.tsv")
    assert export.parent.name in config.fn_ignore_dirs


def test_repair_moves_the_suspects_and_loses_no_contig(audited, tmp_path):
    before = (audited / "one/b.fa").read_bytes()
    asmaudit("repair", audited / "assembly.fa", audited / "out", "--bins", audited / "one", "--outdir", tmp_path)
    kept, removed = (dict(read_fasta(tmp_path / folder / "b.fa")) for folder in ("bins", "removed"))
    assert kept | removed == dict(read_fasta(audited / "one/b.fa"))
    members = read_bin_results([f"{audited}/out/"]).members
    assert set(removed) == set(members.query("binner == 'one' and foreign >= 0.8")["contig"])
    row = read_table(tmp_path / "bin_repair.tsv").iloc[0]
    assert row["removed_bases"] == sum(map(len, removed.values()))
    assert row["contamination_after"] < row["contamination"]
    assert (audited / "one/b.fa").read_bytes() == before
    with pytest.raises(AuditError, match="is not empty"):
        repair_bins(tmp_path / "bins", tmp_path)
    with pytest.raises(AuditError, match="no audit of the bin 'b' as it is now"):
        repair_bins(tmp_path / "bins", tmp_path / "again", results=audited / "out")


@pytest.mark.parametrize(
    "text",
    [
        "007\tNA\nc2\tNA\nc3\t2\n",
        "\ufeffcontig\tbin\r\n007 flag=1\tNA\r\n\r\nc2\tNA\r\nc3\t2",
        "# made by hand\n@Version:0.9.0\n@SampleID:s\n\n@@SequenceID\tTAXID\tBinID\n007\t1\tNA\nc2\t1\tNA\nc3\t1\t2\n",
    ],
)
def test_binning_tables_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "t.tsv").write_text(text)
    assert read_binning(tmp_path / "t.tsv") == {"NA": ["007", "c2"], "2": ["c3"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("own0\t../b\n", "holds a slash"),
        ("own0\tb\t9\n", "a contig, a tab and its bin"),
        ("gone\tb\n", "has no contig 'gone'"),
        ("@@SEQUENCEID\tTAXID\nown0\t1\n", "no BINID"),
    ],
)
def test_a_faulty_binning_table_is_refused(audited, text, cause, tmp_path):
    (tmp_path / "t.tsv").write_text(text)
    with pytest.raises(AuditError, match=cause):
        audit_bins(tmp_path / "t.tsv", tmp_path, assembly=audited / "assembly.fa")


def test_folders_of_one_name_are_told_apart_by_their_paths(tmp_path):
    for binner in ("a", "b"):
        write_fasta([("c", "ACGT")], tmp_path / binner / "bins/1.fa")
    assert [found.key for found in find_bins(tmp_path.glob("*/bins"))] == [("a/bins", "1"), ("b/bins", "1")]


@pytest.mark.parametrize("seed", range(3))
def test_depth_speaks_only_against_contigs_that_are_off_in_some_sample(seed):
    rng = np.random.default_rng(seed)
    lengths, usual = rng.integers(3000, 50_000, 100), np.array([20, 8, 0.1])
    depths = rng.poisson(usual * lengths[:, None] / 300) * 300 / lengths[:, None]
    depths[0, 1] *= 5
    depths[1] = np.nan
    odds = depth_odds(depths, lengths)
    assert odds[0] > 10
    assert odds[1] == 1
    assert odds[2:].max() < 3
