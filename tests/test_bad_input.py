import csv
import gzip
import random
import shutil

import pandas as pd
import pytest

from asmaudit.audit import audit_bins, audit_contigs
from asmaudit.errors import AuditError
from asmaudit.inputs import fasta
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.inputs.reads import check_reads
from asmaudit.mapping import map_reads
from asmaudit.models import open_model
from asmaudit.run import run_audit
from asmaudit.tables import read_table, write_table
from helpers import asmaudit, run


def test_a_run_names_all_its_faults_and_writes_nothing(small, tmp_path):
    inputs = ["--assembly", small.fasta, "--bam", small.true_bam, "--bam", "gone.bam", "--bins", "no_bins"]
    message = asmaudit("run", *inputs, "--outdir", tmp_path / "out", fails=True)
    assert f"{small.true_bam}: has no contig 'chimera'" in message
    assert "gone.bam: no such file" in message
    assert "no_bins: no such file" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b">a one\nACGT\n>a two\nACGT\n", "duplicate contig name 'a'"),
        (b"", "is empty"),
        (b"@r\nACGT\n+\nIIII\n", "is FASTQ"),
        (b">p\nMKLEEF\n", "protein"),
        (gzip.compress(b">a\n" + b"ACGT" * 1000)[:-10], "cut short"),
    ],
)
def test_a_bad_assembly_is_named_with_the_cause(small, tmp_path, content, cause):
    (tmp_path / "bad.fa").write_bytes(content)
    with pytest.raises(AuditError, match=f"bad.fa: .*{cause}"):
        audit_contigs(tmp_path / "bad.fa", small.bam, tmp_path)


def test_a_file_past_the_size_limit_is_refused_unread(small, tmp_path):
    with (tmp_path / "huge.fa").open("wb") as sparse:
        sparse.truncate(fasta.MOST_BASES + 1)
    with pytest.raises(AuditError, match=r"huge.fa: is over the limit of 10,000,000,000 bases"):
        audit_contigs(tmp_path / "huge.fa", small.bam, tmp_path)


@pytest.mark.parametrize(("limit", "value"), [("MOST_BASES", 3000), ("MOST_CONTIGS", 3), ("LONGEST_CONTIG", 1000)])
def test_an_assembly_may_reach_a_limit_but_not_pass_it(tmp_path, monkeypatch, limit, value):
    write_fasta(((name, "A" * 1000) for name in "abc"), tmp_path / "a.fa.gz")
    monkeypatch.setattr(fasta, limit, value)
    assert len(list(read_fasta(tmp_path / "a.fa.gz"))) == 3
    monkeypatch.setattr(fasta, limit, value - 1)
    with pytest.raises(AuditError, match=f"over the limit of {value - 1:,}"):
        list(read_fasta(tmp_path / "a.fa.gz"))


def test_names_are_no_formulas_in_a_table_and_read_back_as_typed(tmp_path):
    rng = random.Random(0)
    names = ["=1+1", "007", *("".join(rng.choices("'=+-@a\"", k=rng.randint(1, 4))) for _ in range(300))]
    write_table(pd.DataFrame({"sample": names, "score": -1.5}), tmp_path / "table.tsv")
    cells = list(csv.reader((tmp_path / "table.tsv").read_text().splitlines(), delimiter="\t"))
    assert cells[1:3] == [["'=1+1", "-1.5"], ["007", "-1.5"]]
    assert not any(name.startswith(tuple("=+-@")) for name, _ in cells)
    assert list(read_table(tmp_path / "table.tsv")["sample"]) == names


def test_fasta_as_people_save_it_reads_the_same(tmp_path):
    (tmp_path / "a.fa").write_bytes(gzip.compress("\ufeff\r\n>a note\r\nacg\r\n\r\nTn\r\n>b\r\nRY".encode()))
    assert list(read_fasta(tmp_path / "a.fa")) == [("a", "ACGTN"), ("b", "RY")]


def test_a_bam_of_other_bases_under_the_same_names_is_refused(small, tmp_path):
    write_fasta((small.contigs | {"right": small.contigs["right"][::-1]}).items(), tmp_path / "other.fa")
    with pytest.raises(AuditError, match=r"assembly.bam: .*other bases than 'right'"):
        audit_contigs(tmp_path / "other.fa", small.bam, tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("keeps_end_marker", [False, True])
def test_a_truncated_bam_is_refused(small, tmp_path, keeps_end_marker):
    whole = small.bam.read_bytes()
    (tmp_path / "cut.bam").write_bytes(whole[: len(whole) // 2] + (whole[-28:] if keeps_end_marker else b""))
    shutil.copyfile(f"{small.bam}.csi", tmp_path / "cut.bam.csi")
    with pytest.raises(AuditError, match=r"cut.bam: "):
        audit_contigs(small.fasta, tmp_path / "cut.bam", tmp_path)


def test_a_bam_with_no_reads_is_named_as_such(small, tmp_path):
    run("samtools", "view", "-bH", "-o", tmp_path / "header.bam", small.bam)
    with pytest.raises(AuditError, match=r"header.bam: holds no reads"):
        audit_contigs(small.fasta, tmp_path / "header.bam", tmp_path)


def test_reads_that_are_not_a_run_are_refused(small, tmp_path):
    (tmp_path / "shifted.fq").write_text("".join(small.reads[1].read_text().splitlines(keepends=True)[4:]))
    for mates, cause in [
        ([small.fasta], "is not whole FASTQ"),
        ([small.reads[0], small.reads[0]], "both mates"),
        ([small.reads[0], tmp_path / "shifted.fq"], "are not mates"),
    ]:
        with pytest.raises(AuditError, match=cause):
            check_reads(mates)


@pytest.mark.parametrize("mapper", ["minimap2", "bowtie2"])
@pytest.mark.parametrize("fault", ["fewer mates", "cut gzip"])
def test_reads_that_end_early_are_refused(small, tmp_path, mapper, fault):
    whole = small.reads[1].read_bytes()
    if fault == "fewer mates":
        (tmp_path / "r").write_bytes(b"".join(whole.splitlines(keepends=True)[:-400]))
    else:
        (tmp_path / "r").write_bytes(gzip.compress(whole, 1)[:-50_000])
    reads = [small.reads[0], tmp_path / "r"] if fault == "fewer mates" else [tmp_path / "r"]
    with pytest.raises(AuditError):
        map_reads(small.fasta, reads, tmp_path / "a.bam", mapper)
    assert not (tmp_path / "a.bam").exists()


def test_two_bins_of_one_name_are_refused(tmp_path):
    for binner in "ab":
        write_fasta([("c", "ACGT")], tmp_path / binner / "bin.1.fa")
    with pytest.raises(AuditError, match=r"would both be bin 'bin.1'"):
        audit_bins([tmp_path / "a/bin.1.fa", tmp_path / "b/bin.1.fa"], tmp_path)


def test_old_results_are_neither_mixed_in_nor_deleted(small, tmp_path):
    (tmp_path / "bins.tsv").write_text("old")
    with pytest.raises(AuditError, match=r"holds bins.tsv"):
        run_audit(tmp_path, assembly=small.fasta, bams=small.bam)
    assert (tmp_path / "bins.tsv").read_text() == "old"


def test_one_command_does_not_write_beside_a_finished_report(small, full_run):
    with pytest.raises(AuditError, match="holds multiqc/multiqc_report"):
        audit_contigs(small.truth, small.true_bam, full_run)


def test_a_damaged_model_is_refused(tmp_path):
    shutil.copytree(open_model("score").folder, tmp_path / "model")
    (tmp_path / "model/weights.json").write_text("{}")
    with pytest.raises(AuditError, match="damaged"):
        open_model("score", tmp_path / "model")
