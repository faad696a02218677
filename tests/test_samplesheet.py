import json
from urllib.parse import unquote

import pytest

from asmaudit.inputs.samplesheet import COLUMNS, check_sheet, sample_id
from helpers import ROOT


def check(tmp_path, text):
    (tmp_path / "sheet.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return check_sheet(tmp_path / "sheet.csv", tmp_path.joinpath)


@pytest.mark.parametrize(
    "text",
    [
        "sample,bins\n007,b.fa\nNA,b.fa\n",
        "\ufeffSample;Bins;Notes\r\n 007 ; b.fa ;a,b\r\n;;\r\nNA;b.fa;\r\n",
        'My samples\n\nsample\tbins\n"007"\tb.fa\nNA\tb.fa',
        '"sample", "bins"\r007, "b.fa",\rNA,b.fa\r',
    ],
)
def test_sheets_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "b.fa").touch()
    samples, faults = check(tmp_path, text)
    assert faults == []
    assert [(sample.name, sample.bins[0].path.name) for sample in samples] == [("007", "b.fa"), ("NA", "b.fa")]


def test_all_faults_are_reported_at_once(small, tmp_path):
    (tmp_path / "twice.fa").write_text(">a\nAC\n>a\nAC\n")
    (tmp_path / "folder").mkdir()
    rows = [
        "sample,assembly,fastq1,bam,bins,long_reads",
        "a,gone.fa,,,,",
        f"b,{small.fasta},,{small.true_bam},,",
        "c,twice.fa,,,folder,",
        f"d,,,{small.bam},,",
        "multiqc,,,,,",
        f"A,{small.fasta},,,,long.fq",
        f"A,{small.truth},,,,,extra",
    ]
    faults = check(tmp_path, "\n".join(rows))[1]
    expected = [
        "'fastq1' is unknown: rename it 'fastq_1'",
        "gone.fa: no such file",
        "truth.bam: has no contig 'chimera'",
        "twice.fa: has the duplicate contig name 'a'",
        "folder: holds no FASTA file",
        "sample 'd': reads or a BAM need the assembly",
        "line 6: 'multiqc' cannot name",
        "line 6: names no input",
        "long.fq: no such file",
        "line 8: has more cells",
        "only in case",
        "more than one assembly",
    ]
    assert [cause for cause in expected if not any(cause in fault for fault in faults)] == []
    assert len(faults) == len(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("sample,bins\n".encode("utf-16"), "not UTF-8"), ("a,b.fa\n", "no header line"), ("sample,bins\n", "no row")],
)
def test_an_unreadable_sheet_says_why(tmp_path, text, cause):
    [fault] = check(tmp_path, text)[1]
    assert cause in fault


def test_repeated_rows_add_bin_sets_but_not_depth(small, bins, tmp_path):
    start = f"s,{small.fasta},{small.reads[0]},{small.reads[1]}"
    header = "sample,assembly,fastq_1,fastq_2,bins,binner,bam\n"
    [sample], faults = check(tmp_path, f"{header}{start},{bins},x\n{start},{bins},y\n")
    assert (faults, sample.runs, len(sample.bins)) == ([], [small.reads], 4)
    [sample], faults = check(tmp_path, f"{header}{start},,,{small.bam}\n{start}\n")
    assert (faults, sample.runs, sample.bams) == ([], [], [small.bam])


@pytest.mark.parametrize("name", ["plain_1-a", "-a.b c", "100%+é", "'$(x)'", "株"])
def test_an_id_is_safe_and_gives_its_name_back(name):
    safe = sample_id(name)
    assert unquote(safe) == name
    assert safe[0] != "-"
    assert safe.translate(str.maketrans("", "", "%_-")).isalnum()


def test_the_schema_lists_the_columns():
    assert set(json.loads((ROOT / "assets/schema_input.json").read_text())["items"]["properties"]) == set(COLUMNS)
