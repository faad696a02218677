import csv
import gzip
import json
import shutil

import pandas as pd
import pytest

from asmaudit.audit import audit_bins, audit_contigs
from asmaudit.inputs.bases import encode
from asmaudit.models import open_model
from asmaudit.run import run_audit
from asmaudit.tables import read_table
from asmaudit.training.long_sequencing import simulate_long_reads
from asmaudit.training.sequencing import Molecule, Protocol
from helpers import ROOT, run

NEWEST, OLDEST = "nextflow-25.04.4", "nextflow-24.10.0"
STRICT_PARSER = {"NXF_SYNTAX_PARSER": "v2", "NXF_DISABLE_PARAMS_TYPE_DETECTION": "true"}
ODD_NAME = '-é\'s "b" $HOME; <i>.fa'
TABLES = ["contigs.tsv", "breakpoints.bed", "assembly.tsv", "bins.tsv", "bin_contigs.tsv", "depth.bedgraph"]


def pipeline(folder, *words, program=NEWEST, env=None, fails=False):
    environment = {"NXF_HOME": str(folder / "home"), "NXF_OFFLINE": "true", "NXF_ANSI_LOG": "false", **(env or {})}
    return run(program, "run", ROOT, "--input", "in put/sheet.csv", *words, cwd=folder, env=environment, fails=fails)


def write_sheet(folder, *rows):
    (folder / "in put").mkdir(exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "in put/sheet.csv", index=False, quoting=csv.QUOTE_ALL)


def plain_row(small, bins):
    return {
        "sample": "plain",
        "assembly": small.fasta,
        "fastq_1": small.reads[0],
        "fastq_2": small.reads[1],
        "bins": bins,
    }


def tasks(folder):
    return pd.read_csv(folder / "results/pipeline_info/trace.tsv", sep="\t")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, small, bins):
    """Three samples: reads and bins; a BAM under awkward names; a run of short reads and one of long."""
    folder = tmp_path_factory.mktemp("pipeline")
    odd = {"sample": ODD_NAME, "assembly": "=it's ($HOME); [b]*.fa", "bam": small.true_bam, "compare": "g"}
    write_sheet(
        folder,
        plain_row(small, bins) | {"compare": "g"},
        odd | {"bins": bins / "empty.fa", "binner": "a'b $x"},
        odd | {"bins": "lists/bins.txt", "binner": "other"},
        odd | {"bins": "table.tsv", "binner": "table", "coverage_bam": "other.bam"},
        {"sample": "007", "assembly": small.fasta, "fastq_1": "a,b.fq.gz"},
        {"sample": "007", "long_reads": "long/reads_1.fq"},
    )
    shutil.copyfile(small.truth, folder / "in put" / odd["assembly"])
    (folder / "in put/a,b.fq.gz").write_bytes(gzip.compress(small.reads[0].read_bytes(), 1))
    simulate_long_reads(
        [Molecule(encode(small.contigs["right"]), 10, False)],
        Protocol(3000, 0, 0, platform="hifi"),
        1,
        folder / "in put/long",
    )
    shutil.copyfile(small.true_bam, folder / "in put/other.bam")
    (folder / "in put/table.tsv").write_text("one\t$it's\ntwo\t$it's\n")
    (folder / "in put/lists").mkdir()
    (folder / "in put/lists/bins.txt").write_text("../{$x}.fa\r\n")
    (folder / "in put/{$x}.fa").touch()
    pipeline(folder)
    return folder


@pytest.mark.parametrize("name", TABLES)
def test_the_pipeline_and_the_command_give_the_same_tables(finished, full_run, name):
    assert (finished / "results/plain" / name).read_text() == (full_run / name).read_text()


def test_runs_of_a_sample_are_used_together(finished, small, tmp_path):
    bams = sorted((finished / "results/007/mapping").glob("*.bam"))
    assert [bam.name for bam in bams] == ["run1.bam", "run2.bam"]
    audit_contigs(small.fasta, bams, tmp_path)
    assert (tmp_path / "contigs.tsv").read_text() == (finished / "results/007/contigs.tsv").read_text()


def test_run_wide_tables_keep_names_as_typed(finished):
    results = finished / "results"
    assert list(read_table(results / "assembly.tsv")["sample"]) == [ODD_NAME, "007", "plain"]
    assert read_table(results / "ranking.tsv")[["rank", "sample"]].values.tolist() == [[1, ODD_NAME], [2, "plain"]]
    assert list(read_table(results / "bins.tsv")["binner"]) == ["a'b $x", "other", "table", "NA", "NA"]
    assert read_table(results / "bins.tsv").iloc[2][["bin", "length"]].tolist() == ["$it's", 60_000]
    assert read_table(results / "bins.tsv").iloc[1][["bin", "file"]].tolist() == ["{$x}", "{$x}.fa"]
    assert (results / ODD_NAME / "contigs.tsv").exists()


def test_one_report_has_every_sample_and_the_versions(finished):
    data = finished / "results/multiqc/multiqc_data"
    raw = json.loads((data / "multiqc_data.json").read_text())["report_saved_raw_data"]
    assert len(raw["multiqc_asmaudit_assemblies_plot"]) == 3
    versions = (data / "multiqc_software_versions.txt").read_text().lower()
    assert all(
        word in versions for word in ["minimap2", "samtools", "diamond", "pyrodigal", open_model("bins").identity]
    )


def test_resume_redoes_nothing(finished):
    first = len(tasks(finished))
    pipeline(finished, "-resume")
    assert list(tasks(finished)["status"]) == ["CACHED"] * first
    assert all((finished / "results" / name).exists() for name in ["plain/contigs.tsv", "multiqc/multiqc_report.html"])


def test_the_oldest_nextflow_gives_the_same_tables_in_shards_with_no_shared_disk(small, bins, full_run, tmp_path):
    write_sheet(tmp_path, plain_row(small, bins))
    (tmp_path / "copy.config").write_text(f"process {{ stageInMode = 'copy'; scratch = '{tmp_path}/scratch' }}")
    options = ["--bin_model", open_model("bins").folder, "--shard_bins", 1, "--shard_bases", 50_000, "--reapr", "false"]
    pipeline(tmp_path, *options, "-c", "copy.config", program=OLDEST)
    assert tasks(tmp_path)["name"].str.contains("PRODIGAL|GATHER_EVIDENCE").sum() == 4
    for name in TABLES:
        assert (tmp_path / "results/plain" / name).read_text() == (full_run / name).read_text()


@pytest.mark.slow
def test_reapr_runs_and_a_failed_sample_is_named_and_loses_no_other(small, tmp_path):
    (tmp_path / "in put").mkdir()
    whole = small.bam.read_bytes()
    (tmp_path / "in put/damaged.bam").write_bytes(whole[:100_000] + bytes(1000) + whole[101_000:])
    rows = [
        {"sample": name, "assembly": small.fasta, "bam": bam}
        for name, bam in (("good", small.bam), ("bad", "damaged.bam"))
    ]
    write_sheet(tmp_path, *rows)
    message = pipeline(tmp_path, "--score_model", "evaldna", "--reapr", fails=True)
    assert "1 sample(s) failed" in message
    assert list(read_table(tmp_path / "results/failed_samples.tsv")["sample"]) == ["bad"]
    assert "chimera\tREAPR\tFrag_cov" in (tmp_path / "results/good/errors.gff").read_text()
    write_sheet(tmp_path, rows[1])
    assert "good/contigs.tsv: is an earlier result" in pipeline(tmp_path, fails=True)
    assert "FAILED: a step did not finish" in (tmp_path / "results/multiqc/multiqc_report.html").read_text()


def test_parameters_are_listed_and_wrong_ones_refused(tmp_path):
    assert "--score_model" in pipeline(tmp_path, "--help")
    message = pipeline(
        tmp_path, "--outdri", "x", "--shard_bins", "many", "--reapr", "no", "--mapper", "bwa", fails=True
    )
    for words in [
        "Is --outdir meant?",
        "must be a whole number",
        "must be true or false",
        "--mapper bwa: is not one of",
    ]:
        assert words in message


@pytest.mark.slow
def test_resmico_maps_with_bowtie2_and_gives_the_commands_table(small, tmp_path):
    write_sheet(tmp_path, plain_row(small, None), {"sample": "alone", "assembly": small.fasta})
    pipeline(tmp_path, "--contig_model", "resmico")
    run_audit(tmp_path / "command", assembly=small.fasta, reads=small.reads, sample="plain", contig_model="resmico")
    for name in TABLES[:3]:
        assert (tmp_path / "results/plain" / name).read_text() == (tmp_path / "command" / name).read_text()
    for folder in ("results", "command"):
        raw = json.loads((tmp_path / folder / "multiqc/multiqc_data/multiqc_data.json").read_text())
        assert set(raw["report_saved_raw_data"]["multiqc_bowtie2"]) == {"plain"}
    assert set(read_table(tmp_path / "results/alone/contigs.tsv")["status"]) == {"no reads were given"}


@pytest.mark.slow
def test_deepcheck_gives_the_commands_table(deepcheck, tmp_path):
    write_sheet(tmp_path, {"sample": "s", "bins": deepcheck.bins})
    pipeline(tmp_path, "--bin_model", deepcheck.model, "--database", deepcheck.database)
    audit_bins(deepcheck.bins, tmp_path, model=deepcheck.model, database=deepcheck.database)
    assert (tmp_path / "results/s/bins.tsv").read_text() == (tmp_path / "bins.tsv").read_text()


def test_stubs_run_under_the_strict_parser(small, bins, tmp_path):
    write_sheet(tmp_path, plain_row(small, bins), {"sample": "alone", "assembly": small.fasta})
    pipeline(tmp_path, "-stub", "--reapr", "false", env=STRICT_PARSER)
    for name in ["plain/bins.tsv", "alone/contigs.tsv", "multiqc/multiqc_report.html"]:
        assert (tmp_path / "results" / name).read_text() == ""


def test_a_faulty_sheet_stops_the_run_before_any_work(small, bins, tmp_path):
    write_sheet(
        tmp_path,
        plain_row(small, bins),
        {"sample": "a", "assembly": "gone.fa"},
        {"sample": "b", "assembly": small.fasta, "bam": small.true_bam},
    )
    message = pipeline(tmp_path, fails=True)
    assert "2 fault(s)" in message
    assert f"{tmp_path}/in put/gone.fa: no such file" in message
    assert f"{small.true_bam}: has no contig 'chimera', which {small.fasta} holds" in message
    assert tasks(tmp_path)["name"].str.contains(":READ_SHEET:").all()


@pytest.mark.slow
def test_an_input_with_a_results_name_is_kept(small, tmp_path):
    write_sheet(tmp_path, {"sample": "s", "assembly": small.fasta, "bins": "bins.tsv"})
    (tmp_path / "in put/bins.tsv").write_text("right\tone\n")
    assert "bins.tsv: would be overwritten" in pipeline(tmp_path, "--outdir", "in put", fails=True)
    assert (tmp_path / "in put/bins.tsv").read_text() == "right\tone\n"


def test_lint_finds_no_error(tmp_path):
    files = ["main.nf", "train.nf", "nextflow.config", "conf", "modules", "workflows"]
    output = run(NEWEST, "lint", *(ROOT / name for name in files), cwd=tmp_path, env={"NXF_HOME": str(tmp_path)})
    assert "had no errors" in output


def test_the_schema_lists_the_parameters():
    block = (ROOT / "nextflow.config").read_text().split("params {")[1].split("}")[0]
    names = {line.split()[0] for line in block.splitlines() if " = " in line}
    assert names == set(json.loads((ROOT / "nextflow_schema.json").read_text())["properties"])
