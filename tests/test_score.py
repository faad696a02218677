import numpy as np
import pytest

from asmaudit.audit import audit_score
from asmaudit.inputs.fasta import write_fasta
from asmaudit.score.stretches import intact_stretches
from asmaudit.tables import read_table
from helpers import asmaudit, run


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
