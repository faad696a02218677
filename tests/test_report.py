import json
import re

import pandas as pd
import pytest

from asmaudit import __version__
from asmaudit.report.results import rank_assemblies
from asmaudit.run import run_audit
from asmaudit.tables import read_table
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
    places = [page.index(f'id="asmaudit_{key}"') for key in ["assemblies", "bins", "quality", "contigs", "worst"]]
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


def test_assemblies_are_ranked_by_predicted_misassembly(small, full_run, tmp_path):
    asmaudit("contigs", small.truth, small.true_bam, "--outdir", tmp_path / "true")
    asmaudit("rank", full_run, tmp_path / "true", "--outdir", tmp_path)
    ranking = read_table(tmp_path / "misassembly_ranking.tsv")
    assert list(ranking["results"]) == [str(tmp_path / "true"), str(full_run)]
    assert list(ranking["flagged_contigs"]) == [0, 25]


@pytest.mark.parametrize("name", ["contigs.tsv", "bins.tsv", "assembly.tsv"])
def test_every_column_is_documented(full_run, name):
    section = (ROOT / "docs/outputs.md").read_text().split(f"## {name}\n")[1].split("\n## ")[0]
    documented = {word for row in re.findall(r"^\| (`.*?) \|", section, re.M) for word in re.findall(r"\w+", row)}
    assert documented == set(read_table(full_run / name).columns)


def test_the_pipeline_has_the_packages_version():
    assert set(re.findall(r"(?:version = '|asmaudit:)([\d.]+)'", (ROOT / "nextflow.config").read_text())) == {
        __version__
    }
