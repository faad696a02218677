import json
import re

import numpy as np
import pandas as pd
import pytest

from asmaudit.audit import audit_score
from asmaudit.errors import AuditError
from asmaudit.inputs.bases import decode, encode, reverse_complement
from asmaudit.inputs.fasta import write_fasta
from asmaudit.mapping import map_reads
from asmaudit.score.evaldna.fcd import fcd_errors
from asmaudit.score.evaldna.inserts import Inserts
from asmaudit.score.evaldna.metrics import METRICS
from asmaudit.score.evaldna.model import FOREST, load_evaldna, new_regressor
from asmaudit.tables import read_table
from asmaudit.training.dnadiff import label_evaldna
from asmaudit.training.fit_evaldna import fit_evaldna, train_evaldna
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import asmaudit, random_bases, run

ODD_NAME = "a|b:c,(1)"


@pytest.fixture(scope="module")
def scaffolds(tmp_path_factory):
    """A FASTA and its BAM. The first scaffold crosses a window's edge, and has every kind of fault."""
    folder, rng = tmp_path_factory.mktemp("scaffolds"), np.random.default_rng(2)
    one, two = random_bases(rng, 125_000), random_bases(rng, 12_000)
    turned = decode(reverse_complement(encode(one[96_000:100_100])))
    first = [one[:20_000], one[20_400:40_000], "N" * 150, one[40_150:60_000], "N" * 50, two[6000:], one[60_000:96_000]]
    contigs = {ODD_NAME: "".join([*first, turned, one[100_100:]]), "two": two[:6000], "unread": random_bases(rng, 900)}
    write_fasta(contigs.items(), folder / "a.fa")
    molecules = [Molecule(encode(bases), 20, False) for bases in (one, two)] + [
        Molecule(encode(one[70_000:73_000]), 60, False)
    ]
    map_reads(folder / "a.fa", simulate_reads(molecules, Protocol(100, 450, 45), 1, folder), folder / "a.bam")
    return folder / "a.fa", folder / "a.bam"


@pytest.fixture(scope="module")
def ours(scaffolds, tmp_path_factory):
    outdir = tmp_path_factory.mktemp("ours")
    asmaudit("score", *scaffolds, "--model", "evaldna", "--outdir", outdir, "--threads", 2)
    return outdir


def test_our_pass_finds_what_reapr_does(scaffolds, ours, tmp_path):
    outdir = tmp_path / "it's $(a) folder"
    audit_score(*scaffolds, outdir, model="evaldna", reapr=True)
    theirs, own = (set((folder / "errors.gff").read_text().splitlines()[1:]) for folder in (outdir, ours))
    assert {"FCD", "Frag_cov", "Frag_cov_gap", "Clip", "Link", "Repeat"} <= {line.split("\t")[2] for line in theirs}
    assert {line for line in theirs ^ own if "Repeat" not in line} == set()
    theirs, own = (read_table(folder / "scaffolds.tsv").set_index("contig") for folder in (outdir, ours))
    assert list(own.index) == [ODD_NAME, "two", "unread"]
    assert np.allclose(theirs[list(METRICS)], own[list(METRICS)], atol=0.1, equal_nan=True)


def test_proper_pairs_are_those_of_samtools_stats(scaffolds, ours):
    numbers = dict(re.findall(r"^SN\t(.+):\t(\S+)", run("samtools", "stats", scaffolds[1]), re.M))
    share = 100 * int(numbers["reads properly paired"]) / int(numbers["reads mapped"])
    assert read_table(ours / "assembly.tsv")["prop_pair_perc"][0] == pytest.approx(share)


def test_outside_its_range_there_is_only_a_raw_value(ours):
    row = read_table(ours / "assembly.tsv").iloc[0]
    assert np.isnan(row["score"])
    assert 0 < row["evaldna_raw"] < 100
    assert re.match("outside the training range: .*error_free_bases", row["status"])
    assert read_table(ours / "scaffolds.tsv")["status"].iloc[-1].startswith("too little depth")


@pytest.mark.parametrize("name", ["evaldna", "evaldna-no-n50"])
def test_within_its_range_gaps_lower_the_score(name):
    good = {
        "normN50": 90,
        "gap_perc": 1,
        "clip": 0.015,
        "error_free_bases": 65,
        "low_fc_over_gap": 0.02,
        "low_fc_in_contig": 0.3,
    }
    scores = load_evaldna(name).judge(pd.DataFrame([good, good | {"gap_perc": 20, "low_fc_over_gap": 8}]))["score"]
    assert scores[0] > scores[1] + 10


def test_each_chromosome_can_be_mapped_alone(small, tmp_path):
    write_fasta([("right", small.contigs["right"][:8000])], tmp_path / "one.fa")
    few = [tmp_path / f"{mate}.fq" for mate in (1, 2)]
    for source, target in zip(small.reads, few, strict=True):
        target.write_text("".join(source.read_text().splitlines(keepends=True)[-12_000:]))
    map_reads(tmp_path / "one.fa", few, tmp_path / "one.bam")
    row = audit_score(tmp_path / "one.fa", tmp_path / "one.bam", tmp_path, model="evaldna", per_chromosome=True).iloc[0]
    assert 20 < row["depth"] < 35
    assert row["error_free_bases"] > 60
    with pytest.raises(AuditError, match="are for EvalDNA"):
        audit_score(tmp_path / "one.fa", tmp_path / "one.bam", tmp_path, per_chromosome=True)


def test_runs_are_merged_and_single_reads_get_a_status(small, scaffolds, ours, tmp_path):
    halves = [tmp_path / "1.bam", tmp_path / "2.bam"]
    run("samtools", "view", "-b", "-s", "1.5", "-o", halves[0], "-U", halves[1], scaffolds[1])
    audit_score(scaffolds[0], halves, tmp_path, model="evaldna")
    assert (tmp_path / "assembly.tsv").read_text() == (ours / "assembly.tsv").read_text()
    map_reads(small.fasta, small.reads[:1], tmp_path / "single.bam")
    row = audit_score(small.fasta, tmp_path / "single.bam", tmp_path, model="evaldna").iloc[0]
    assert "needs pairs" in row["status"]
    assert row[["score", "evaldna_raw", "error_free_bases"]].isna().all()


@pytest.mark.parametrize("seed", range(3))
def test_fcd_errors_equal_their_definition(seed):
    rng, inserts = np.random.default_rng(seed), Inserts(10, 20, 30)
    starts = np.sort(rng.integers(75, 200, 25))
    fragments = np.column_stack([starts, starts + rng.integers(10, 30, 25)])
    offsets = np.arange(1, 29)[:, None]
    for position, found in enumerate(fcd_errors(fragments, np.zeros((0, 2), np.int64), 100, 240, inserts), 100):
        first, last = fragments[(fragments[:, 0] < position) & (position <= fragments[:, 1])].T
        if not len(first):
            assert found == -1
            continue
        sides = [position - first > offsets, (last - position > offsets) | (last == position)]
        area = sum(np.abs(np.maximum(1 - offsets[:, 0] / 20, 0) - side.mean(axis=1)).sum() for side in sides)
        assert found == np.ceil(round(100 * area / 20, 6))


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 10, (60, 3)), columns=["gap_perc", "clip", "links"])
    return table.assign(
        low_read_cov=table["clip"] + rng.normal(0, 0.3, 60), score=100 - 5 * table["gap_perc"] - 4 * table["clip"]
    )


def test_the_stored_forest_predicts_as_scikit_learn_does(rows):
    metrics, scores = rows.drop(columns="score"), rows["score"]
    expected = new_regressor(FOREST).fit(metrics[:40].to_numpy(), scores[:40]).predict(metrics[40:].to_numpy())
    assert np.allclose(fit_evaldna(metrics[:40], scores[:40]).judge(metrics[40:])["evaldna_raw"], expected, atol=0.006)


def test_training_selects_metrics_and_keeps_the_best_kind(rows, tmp_path):
    rows.to_csv(tmp_path / "rows.tsv", sep="\t", index=False)
    comparison = train_evaldna(tmp_path / "rows.tsv", tmp_path / "model")
    assert (len(comparison), comparison["kind"].iloc[0]) == (6, "linear")
    metrics = json.loads((tmp_path / "model/card.json").read_text())["data"]["metrics"]
    assert "gap_perc" in metrics
    assert len({"clip", "low_read_cov"} & set(metrics)) == 1
    assert np.allclose(load_evaldna(tmp_path / "model").judge(rows)["evaldna_raw"], rows["score"], atol=4)


def test_the_dnadiff_target_counts_wrong_bases(tmp_path):
    truth = encode(random_bases(np.random.default_rng(0), 20_000))
    changed = truth.copy()
    changed[500::1000] = (changed[500::1000] + 1) % 4
    for name, codes in {"truth": truth, "changed": changed}.items():
        write_fasta([("c", decode(codes))], tmp_path / f"{name}.fa")
    assert label_evaldna(tmp_path / "changed.fa", [tmp_path / "truth.fa"], tmp_path)["score"][0] == 99.9
