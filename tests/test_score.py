import numpy as np
import pytest

from asmaudit.audit import audit_score
from asmaudit.inputs.bases import decode, encode
from asmaudit.inputs.fasta import write_fasta
from asmaudit.mapping import map_reads
from asmaudit.score.stretches import intact_stretches
from asmaudit.tables import read_table
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import asmaudit, random_bases, run


def test_the_true_sequences_outscore_the_misjoined(small, full_run, tmp_path):
    true = audit_score(small.truth, small.true_bam, tmp_path).iloc[0]
    broken = read_table(full_run / "assembly.tsv").iloc[0]
    assert true["score"] > broken["score"] + 10
    assert true["accuracy"] > 99 > broken["accuracy"]
    assert (round(true["misassemblies"]), round(broken["misassemblies"])) == (0, 1)


def test_dropping_a_contig_lowers_the_score(small, tmp_path):
    write_fasta([("right", small.contigs["right"])], tmp_path / "third.fa")
    row = audit_score(tmp_path / "third.fa", small.true_bam, tmp_path).iloc[0]
    assert 15 < row["score"] < 50
    assert row["accuracy"] > 99


def test_the_command_gives_the_table_of_a_full_run(small, full_run, tmp_path):
    asmaudit("score", small.fasta, full_run / "mapping/run1.bam", "--sample", "plain", "--outdir", tmp_path)
    assert (tmp_path / "assembly.tsv").read_text() == (full_run / "assembly.tsv").read_text()


def test_shallow_reads_give_a_status_and_no_score(small, tmp_path):
    run("samtools", "view", "-b", "-s", "1.08", "-o", tmp_path / "few.bam", small.bam)
    row = audit_score(small.fasta, tmp_path / "few.bam", tmp_path).iloc[0]
    assert np.isnan(row["score"])
    assert row["status"].startswith("too little depth")


@pytest.mark.parametrize("seed", range(10))
def test_stretches_equal_a_count_of_them_one_by_one(seed):
    rng = np.random.default_rng(seed)
    lengths, scale = rng.integers(1, 60, 5), int(rng.integers(2, 25))
    positions, hazards = rng.integers(1, lengths.sum(), 6), rng.exponential(1, 6)
    ends = np.cumsum(lengths)
    expected = sum(
        np.exp(-hazards[(start < positions) & (positions < start + scale)].sum())
        for first, end in zip(ends - lengths, ends, strict=True)
        for start in range(first, end - scale + 1)
    )
    assert intact_stretches(lengths, positions, hazards, scale) == pytest.approx(expected)


def scored(contigs, reads, folder):
    write_fasta(((f"c{number}", decode(codes)) for number, codes in enumerate(contigs)), folder / "a.fa")
    map_reads(folder / "a.fa", reads, folder / "a.bam")
    return audit_score(folder / "a.fa", folder / "a.bam", folder).iloc[0]


@pytest.fixture(scope="module")
def replicons(tmp_path_factory):
    """A circle and a line, and their reads."""
    rng = np.random.default_rng(3)
    molecules = [
        Molecule(encode(random_bases(rng, size)), 20, circular) for size, circular in ((40_000, True), (20_000, False))
    ]
    reads = simulate_reads(molecules, Protocol(100, 400, 50, chimeras=0.005), 1, tmp_path_factory.mktemp("replicons"))
    return [molecule.codes for molecule in molecules], reads


def test_whole_replicons_are_not_fragments(replicons, tmp_path):
    (circle, line), reads = replicons
    assert scored([circle, line], reads, tmp_path)["score"] > 99
    assert scored([circle[:20_000], circle[20_000:], line], reads, tmp_path)["score"] < 70


def test_a_misjoin_or_base_errors_lower_the_score(replicons, tmp_path):
    (circle, line), reads = replicons
    pieces = [*np.split(circle, 2), *np.split(line, 2)]
    before = scored(pieces, reads, tmp_path)
    joined = scored([pieces[1], np.concatenate([pieces[0], pieces[3]]), pieces[2]], reads, tmp_path)
    assert joined["score"] <= before["score"]
    assert joined["n50"] > joined["broken_n50"] == pytest.approx(before["n50"], abs=50)
    changed = [
        np.where(np.arange(len(codes)) % 1000 == 500, (codes + 1) % 4, codes).astype(np.uint8) for codes in pieces
    ]
    after = scored(changed, reads, tmp_path)
    assert after["score"] < before["score"]
    assert after["qv"] == pytest.approx(30, abs=2)


def test_a_collapsed_repeat_is_counted_and_heterozygous_sites_are_no_errors(tmp_path):
    rng = np.random.default_rng(4)
    left, unit, right = (encode(random_bases(rng, size)) for size in (20_000, 3000, 20_000))
    one = np.concatenate([left, unit, unit, unit, right])
    other = np.where(np.arange(len(one)) % 200 == 0, (one + 1) % 4, one).astype(np.uint8)
    reads = simulate_reads([Molecule(codes, 15, False) for codes in (one, other)], Protocol(100, 400, 50), 1, tmp_path)
    row = scored([np.concatenate([left, unit, right])], reads, tmp_path)
    assert row["collapsed_bases"] == pytest.approx(6000, rel=0.15)
    assert row["qv"] > 38
