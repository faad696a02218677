"""DeepCheck's route, with a small database of the real one's form. The real one is too large to test with."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from asmaudit.audit import audit_bins
from asmaudit.bins.database import FILE_NAME, download_database, find_database
from asmaudit.bins.deepcheck.network import Network
from asmaudit.bins.proteins import RESIDUES, TOTALS
from asmaudit.errors import AuditError
from asmaudit.interpret import explain_bins
from asmaudit.models import open_model
from asmaudit.tables import read_table
from asmaudit.training.gene_maps import GeneMaps
from asmaudit.training.ko_bins import BinSampler, Plan
from asmaudit.training.ko_genomes import genomes_from_counts
from helpers import asmaudit

KOS = np.array([f"K{number:05d}" for number in range(400)])


def test_a_model_trained_on_own_genomes_judges_a_bin(deepcheck, tmp_path, monkeypatch):
    monkeypatch.setenv("CHECKM2DB", str(deepcheck.database.parent))
    table = audit_bins(deepcheck.bins, tmp_path, model=deepcheck.model).set_index("bin")
    assert table.at["half", "completeness"] == pytest.approx(50, abs=15)
    assert table.at["whole", "completeness"] > 85
    assert table.at["whole", "contamination"] + 10 < table.at["doubled", "contamination"]
    assert "far over the 35%" in table.at["twice", "status"]
    assert table.loc[["twice", "empty"], "tier"].isna().all()
    alone = audit_bins(deepcheck.bins / "half.faa", tmp_path, model=deepcheck.model).set_index("bin")
    assert alone.loc["half"].equals(table.loc["half"])


def test_counts_from_another_database_never_reach_a_model(deepcheck, tmp_path, monkeypatch):
    monkeypatch.delenv("CHECKM2DB", raising=False)
    for options, cause in [
        (["--model", "deepcheck", "--database", deepcheck.database], "not the database that the model was trained on"),
        (["--model", "deepcheck"], "give --database, or set CHECKM2DB"),
        (["--database", deepcheck.database], "--database is for DeepCheck"),
    ]:
        assert cause in asmaudit("bins", deepcheck.bins, "--outdir", tmp_path, *options, fails=True)
    assert not list(tmp_path.iterdir())


def test_fine_tuning_keeps_the_database_and_changes_the_weights(deepcheck, tmp_path):
    asmaudit("train", "bins", *deepcheck.options, "--start-from", deepcheck.model, "--bins", 200, "--outdir", tmp_path)
    before, after = (open_model("bins", folder) for folder in (deepcheck.model, tmp_path))
    assert after.card["database"] == before.card["database"]
    assert after.card["data"]["started_from"] == before.identity != after.identity


def test_explain_names_the_doubled_genes(deepcheck, tmp_path):
    explain_bins(deepcheck.bins / "doubled.faa", tmp_path, model=deepcheck.model, database=deepcheck.database)
    genes = read_table(tmp_path / "bin_genes.tsv")
    assert set(genes["finding"]) == {"doubled"}
    points = (
        read_table(tmp_path / "bin_features.tsv").query("measure == 'contamination'").set_index("feature")["points"]
    )
    assert points[genes["feature"]].mean() > points.drop([*genes["feature"], *TOTALS], errors="ignore").mean()


def test_the_published_width_has_the_papers_layout():
    network = Network(torch.ones(20_021), 64)
    assert network.side == 142
    assert sum(weights.numel() for weights in network.trunk.parameters()) == 11_170_240
    stem, square = network.trunk[0], torch.rand(1, 1, 142, 142)
    torch.testing.assert_close(stem(square), torch.nn.functional.conv2d(square, stem.weight, stride=2, padding=3))


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """Sixty genomes of six kinds, the last cut short, and one lender that has the KOs in order."""
    rng = np.random.default_rng(0)
    kinds = rng.random((6, len(KOS))) < 0.5
    kos = (kinds.repeat(10, axis=0) ^ (rng.random((60, len(KOS))) < 0.02)).astype(int)
    kos[:, :100] = 1
    kos[-1, :80] = 0
    totals = np.tile([7500] * len(RESIDUES) + [150_500, 500], (60, 1))
    matrix, path = sparse.csr_array(np.hstack([totals, kos])), tmp_path_factory.mktemp("counts") / "counts.npz"
    arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape", "format")}
    np.savez(path, **arrays, feature_names=np.array([*TOTALS, *KOS]))
    family = np.append(np.arange(len(KOS)), np.full(100, -1))
    starts = 1000 * np.arange(len(family))
    lender = GeneMaps(np.array(["a"]), KOS, np.array([0, len(family)]), starts, starts + 900, family)
    return kos, genomes_from_counts(path, lender)


def test_counts_become_genomes_with_borrowed_order_and_whole_clusters_held_out(counted):
    kos, genomes = counted
    assert (genomes.maps.counts() == kos[:-1]).all()
    first = genomes.maps.family[genomes.maps.genes(0)]
    assert (np.diff(first[first >= 0]) > 0).all()
    held_out = genomes.table["split"].isin(["test", "validation"])
    assert held_out.any()
    assert not set(genomes.table["family"][held_out]) & set(genomes.table["family"][~held_out])


@pytest.mark.parametrize("fragment", [0, 20_000])
def test_a_drawn_bins_truth_follows_from_its_counts(counted, fragment):
    kos, genomes = counted
    plan = Plan(np.arange(50), np.linspace(0.4, 1, 50), np.linspace(0.3, 0, 50), np.full(50, fragment))
    counts, truth = (tensor.numpy() for tensor in BinSampler(genomes, torch.device("cpu"), 0).draw(plan))
    totals = pd.DataFrame(counts[:, : len(TOTALS)], columns=TOTALS)
    assert truth.sum(axis=1) == pytest.approx(100 * totals["residues"] / 150_500, rel=0.01)
    assert truth.mean(axis=0) == pytest.approx([70, 15], abs=4)
    assert (counts[:, len(TOTALS) :] <= 2 * kos[:50]).all()
    assert list(truth[-1]) == [100, 0]


@pytest.fixture
def server():
    """Serves an archive like CheckM2's, and hangs up halfway through its first answer."""
    content = np.random.default_rng(0).bytes(200_000)
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        member = tarfile.TarInfo(f"CheckM2_database/{FILE_NAME}")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    archive, starts = packed.getvalue(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            starts.append(int(self.headers.get("Range", "bytes=0-")[6:-1]))
            self.send_response(206 if starts[-1] else 200)
            self.send_header("Content-Length", len(archive) - starts[-1])
            self.end_headers()
            self.wfile.write(archive[starts[-1] : None if len(starts) > 1 else 100_000])

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/a.tar.gz", hashlib.md5(archive).hexdigest(), content, starts
        httpd.shutdown()


def test_a_download_resumes(server, tmp_path):
    url, md5, content, starts = server
    words = ["database", "--outdir", tmp_path, "--url", url, "--md5", md5]
    assert "go on from where it stopped" in asmaudit(*words, fails=True)
    assert not (tmp_path / FILE_NAME).exists()
    for _ in range(2):
        assert str(tmp_path / FILE_NAME) in asmaudit(*words)
    assert starts == [0, 100_000]
    assert find_database(tmp_path).read_bytes() == content
    assert [path.name for path in tmp_path.iterdir()] == [FILE_NAME]


def test_a_download_with_the_wrong_checksum_is_not_kept(server, tmp_path):
    for cause in ("closed early", "has not the MD5"):
        with pytest.raises(AuditError, match=cause):
            download_database(tmp_path, server[0], "0" * 32)
    assert not list(tmp_path.iterdir())
