import html
import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from asmaudit import __version__
from asmaudit.bins.predict import assign_tiers
from asmaudit.report.content import run_multiqc, write_content
from asmaudit.report.results import SampleFiles, gather_results, rank_assemblies
from asmaudit.run import run_audit
from asmaudit.tables import read_table, write_table
from helpers import ROOT, asmaudit


def test_the_report_holds_the_tables_figures(full_run):
    data = json.loads((full_run / "multiqc/multiqc_data/multiqc_data.json").read_text())
    raw = data["report_saved_raw_data"]
    assert (
        raw["multiqc_asmaudit_assemblies_plot"]["plain"]["score"] == read_table(full_run / "assembly.tsv")["score"][0]
    )
    assert set(raw["multiqc_asmaudit_bins_plot"]) == {"plain » part.1", "plain » empty"}
    assert set(raw["multiqc_asmaudit_worst_plot"]) == {"plain » chimera"}


def test_sections_go_from_the_assembly_to_bins_to_contigs(full_run):
    page = (full_run / "multiqc/multiqc_report.html").read_text()
    places = [
        page.index(f'id="asmaudit_{key}"')
        for key in ["verdicts", "assemblies", "quality", "bins", "contigs", "by_depth", "worst", "evidence"]
    ]
    assert places == sorted(places)


def test_an_assembly_alone_gives_statuses_and_names_stay_text(small, tmp_path):
    name = "<script>alert(1)</script> & co.fa"
    table = run_audit(tmp_path, assembly=small.fasta, sample=name)
    assert table[["sample", "status"]].values.tolist() == [[name, "no reads were given"]]
    page = (tmp_path / "multiqc/multiqc_report.html").read_text()
    assert "<script>alert(1)" not in page
    assert "&lt;script&gt;alert(1)&lt;&#47;script&gt; &amp; co.fa" in page


def test_empty_bins_alone_give_a_report(bins, tmp_path):
    run_audit(tmp_path, bins=bins / "empty.fa")
    assert "it holds no sequence" in (tmp_path / "multiqc/multiqc_report.html").read_text()


def test_ranks_are_within_groups_and_need_a_score():
    scores = pd.DataFrame({"sample": list("abcdef"), "score": [50, 70, None, 10, 99, 70]})
    ranking = rank_assemblies(scores, dict(zip("abcdef", ["x", "x", "x", "y", "", "x"], strict=True)))
    assert list(zip(ranking["sample"], ranking["rank"].fillna(0), strict=True)) == [
        *[("b", 1), ("f", 1), ("a", 3), ("c", 0), ("d", 1)]
    ]


def test_the_ranking_says_what_an_assembly_is_behind_by():
    best = {"score": 80, "accuracy": 99, "length": 1000, "scored_bases": 100, "missing_bases": 0}
    others = [{"score": 60}, {"score": 59, "accuracy": 75}, {"score": 58, "length": 700, "missing_bases": 300}]
    rows = pd.DataFrame([best, *(best | other for other in others)]).assign(sample=list("abcd"))
    behind_by = rank_assemblies(rows, dict.fromkeys("abcd", "x"))["behind_by"].fillna("")
    assert list(behind_by) == ["", "fragmentation", "errors", "missing sequence"]


def test_a_browser_draws_a_report_of_100_samples_and_10000_bins(full_run, tmp_path):
    names = ["a.fa", "a.contigs", 'it\'s "b" c', "<script>document.title='run'</script>", *map(str, range(96))]
    rng, samples = np.random.default_rng(0), []
    bins = read_table(full_run / "bins.tsv").query("status == 'ok'").sample(100, replace=True)
    for number, name in enumerate(names):
        samples.append(SampleFiles(name, "group", f"{tmp_path}/{number}."))
        for path in [*full_run.glob("*.bed*"), full_run / "contigs.tsv", full_run / "samtools_stats1.txt"]:
            samples[-1].path(path.name).symlink_to(path)
        write_table(read_table(full_run / "assembly.tsv").assign(sample=name), samples[-1].path("assembly.tsv"))
        figures = {"completeness": rng.uniform(0, 100, 100), "contamination": rng.exponential(5, 100)}
        own = bins.assign(bin=[f"{name}.{index}" for index in range(100)], **figures)
        write_table(
            own.assign(tier=assign_tiers(own["completeness"], own["contamination"])), samples[-1].path("bins.tsv")
        )
    write_content(samples, gather_results(samples), {}, tmp_path / "content")
    run_multiqc(tmp_path / "content", tmp_path)
    report = tmp_path / "multiqc_report.html"
    assert report.stat().st_size < 20e6

    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path}/browser", "--dump-dom"]
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--virtual-time-budget=20000"]
    page = subprocess.run(["chromium", *options, *offline, report.as_uri()], capture_output=True, text=True).stdout
    assert re.search("<title>(.*?)</title>", page)[1] != "run"
    assert re.search(r'id="asmaudit_quality_plot".{0,500}<div class="plot-container', page, re.S)
    statistics = page.partition('id="general_stats_table_table"')[2].partition("</table>")[0]
    shown = [
        html.unescape(re.sub("<[^>]*>", "", cell)).strip()
        for cell in re.findall('<span class="th-sample-name".*?</span>', statistics)
    ]
    assert sorted(shown) == sorted(names)


def test_assemblies_are_ranked_by_predicted_misassembly(small, full_run, tmp_path):
    asmaudit("contigs", small.truth, small.true_bam, "--outdir", tmp_path / "true")
    asmaudit("rank", full_run, tmp_path / "true", "--outdir", tmp_path)
    ranking = read_table(tmp_path / "misassembly_ranking.tsv")
    assert list(ranking["results"]) == [str(tmp_path / "true"), str(full_run)]
    assert list(ranking["flagged_contigs"]) == [0, 25]


@pytest.mark.parametrize("name", ["contigs.tsv", "bins.tsv", "bin_contigs.tsv", "assembly.tsv"])
def test_every_column_is_documented(full_run, name):
    section = (ROOT / "docs/outputs.md").read_text().split(f"## {name}\n")[1].split("\n## ")[0]
    documented = {word for row in re.findall(r"^\| (`.*?) \|", section, re.M) for word in re.findall(r"\w+", row)}
    assert documented == set(read_table(full_run / name).columns)


def test_the_pipeline_has_the_packages_version():
    assert set(re.findall(r"(?:version = '|asmaudit:)([\d.]+)'", (ROOT / "nextflow.config").read_text())) == {
        __version__
    }
