from itertools import batched
from pathlib import Path

import numpy as np
import pandas as pd
import pysam
import pytest

from asmaudit.audit import audit_contigs
from asmaudit.evidence import scan, seen
from asmaudit.evidence.scan import gather_evidence
from asmaudit.evidence.store import Library
from asmaudit.inputs.bases import encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import run


@pytest.fixture(scope="module")
def evidence(small, tmp_path_factory):
    return gather_evidence(small.fasta, [small.bam], tmp_path_factory.mktemp("evidence") / "evidence.npz")


def assert_same(one, other):
    assert one.summary == other.summary
    pd.testing.assert_frame_equal(one.contigs, other.contigs)
    np.testing.assert_equal(*([tuple(batch) for batch in each.windows()] for each in (one, other)))


def test_depth_agrees_with_samtools(small, tmp_path):
    ours = gather_evidence(small.truth, [small.true_bam], tmp_path / "e.npz").contigs["depth_sum"].sum()
    theirs = sum(int(line.split()[2]) for line in run("samtools", "depth", "-J", small.true_bam).splitlines())
    assert ours == pytest.approx(theirs, rel=1e-3)


def test_the_library_is_measured(evidence):
    [library] = evidence.summary.libraries
    assert library.read_length == 150
    assert library.insert_median == pytest.approx(350, abs=10)
    assert library.insert_spread == pytest.approx(50, abs=8)


@pytest.mark.parametrize(("window", "threads"), [(1000, 1), (7300, 3)])
def test_windows_and_threads_change_nothing(small, evidence, tmp_path, monkeypatch, window, threads):
    monkeypatch.setattr(seen, "WINDOW", window)
    assert_same(gather_evidence(small.fasta, [small.bam], tmp_path / "e.npz", threads), evidence)


@pytest.mark.parametrize("form", ["sam", "cram", "name-sorted", "unindexed", "untagged"])
def test_other_forms_of_the_alignments_change_nothing(small, evidence, tmp_path, form):
    folder = tmp_path / "input"
    write_fasta(small.contigs.items(), tmp_path / "reference.fa")
    folder.mkdir()
    command = {
        "sam": ["view", "-h", "-O", "sam"],
        "cram": ["view", "-C", "-T", tmp_path / "reference.fa"],
        "name-sorted": ["sort", "-n", "-O", "bam"],
        "unindexed": ["view", "-b"],
        "untagged": ["view", "-b", "--keep-tag", "zz"],
    }[form]
    run("samtools", *command, "-o", folder / "reads", small.bam)
    (tmp_path / "reference.fa").unlink()
    assert_same(gather_evidence(small.fasta, [folder / "reads"], tmp_path / "e.npz"), evidence)
    assert [path.name for path in folder.iterdir()] == ["reads"]


def test_duplicates_and_secondary_records_are_ignored(small, evidence, tmp_path):
    with (
        pysam.AlignmentFile(small.bam) as source,
        pysam.AlignmentFile(tmp_path / "r.bam", "wb", template=source) as bam,
    ):
        for number, read in enumerate(source):
            bam.write(read)
            read.flag |= (0x100, 0x400)[number % 2]
            bam.write(read)
    assert_same(gather_evidence(small.fasta, [tmp_path / "r.bam"], tmp_path / "e.npz"), evidence)


@pytest.mark.parametrize("seed", range(3))
def test_wrong_bases_are_counted_exactly(small, tmp_path, seed):
    rng = np.random.default_rng(seed)
    bases = list(small.contigs["right"])
    places = rng.choice(np.arange(1000, 29_000, 200), rng.integers(5, 40), replace=False)
    for place in places:
        bases[place] = "A" if bases[place] != "A" else "C"
    write_fasta([("right", "".join(bases))], tmp_path / "a.fa")
    map_reads(tmp_path / "a.fa", small.reads, tmp_path / "a.bam", "minimap2")
    found = gather_evidence(tmp_path / "a.fa", [tmp_path / "a.bam"], tmp_path / "e.npz")
    assert found.contigs[["refuted_bases", "wrong_bases"]].sum(axis=None) == len(places)
    assert found.summary.missing_bases == pytest.approx(60_000, rel=0.1)


def test_inserts_unlike_those_trained_on_count_as_single_end(small, tmp_path, caplog):
    molecule = Molecule(encode(small.contigs["right"]), 10, circular=False)
    map_reads(
        small.fasta, simulate_reads([molecule], Protocol(150, 1000, 80), 1, tmp_path), tmp_path / "a.bam", "bowtie2"
    )
    assert gather_evidence(small.fasta, [tmp_path / "a.bam"], tmp_path / "e.npz").summary.libraries == [
        Library(150, 0, 0, 0)
    ]
    assert "count as single-end" in caplog.text


def test_libraries_add_up(small, evidence, tmp_path):
    halves = [tmp_path / "one.bam", tmp_path / "other.bam"]
    run("samtools", "view", "-b", "-e", 'qname =~ "[0-4]-[12]$"', "-o", halves[0], "-U", halves[1], small.bam)
    joined = gather_evidence(small.fasta, halves, tmp_path / "e.npz")
    assert min(joined.summary.library_reads) > 1000
    pd.testing.assert_frame_equal(joined.contigs, evidence.contigs)


def compile_a_kernel(environment):
    """Returns how many times it came from a cache."""
    script = "from asmaudit.evidence.kmers import *; mix(np.uint64(1)); print(mix.stats.cache_hits.total())"
    return int(run("python", "-c", script, env=environment))


def test_kernels_are_cached_in_the_cache_folder_alone(tmp_path):
    environment = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    assert [compile_a_kernel(environment) for _ in range(2)] == [0, 1]
    assert list((tmp_path / "cache/asmaudit").rglob("*.nbi"))
    assert not list(Path(scan.__file__).parent.rglob("*.nbi"))


def test_kernels_work_with_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    assert compile_a_kernel(dict.fromkeys(["XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "HOME"], f"{tmp_path}/file/below")) == 0
    assert not list(Path(scan.__file__).parent.rglob("*.nbi"))


@pytest.mark.parametrize("form", ["interleaved", "numbered mates"])
def test_other_forms_of_the_reads_change_nothing(small, evidence, tmp_path, form):
    first, second = (list(batched(path.read_text().splitlines(keepends=True), 4, strict=True)) for path in small.reads)
    records = [
        [f"@SRR1.{number}.{mate}\n", *lines[1:]]
        for number, pair in enumerate(zip(first, second, strict=True))
        for mate, lines in enumerate(pair, 1)
    ]
    files = {"both": records} if form == "interleaved" else {"one": records[::2], "two": records[1::2]}
    for name, own in files.items():
        (tmp_path / name).write_text("".join(map("".join, own)))
    map_reads(small.fasta, [tmp_path / name for name in files], tmp_path / "a.bam")
    found = gather_evidence(small.fasta, [tmp_path / "a.bam"], tmp_path / "e.npz")
    assert found.summary.libraries[0].insert_median == pytest.approx(350, abs=10)
    assert np.allclose(found.depths, evidence.depths, rtol=0.03)


def test_a_file_of_mixed_libraries_gives_the_same_calls(small, tmp_path):
    molecules = [Molecule(encode(bases), 3, circular=False) for _, bases in read_fasta(small.truth)]
    map_reads(small.fasta, simulate_reads(molecules, Protocol(100, 800, 80), 2, tmp_path), tmp_path / "other.bam")
    run("samtools", "merge", "-o", tmp_path / "mixed.bam", small.bam, tmp_path / "other.bam")
    table = audit_contigs(small.fasta, tmp_path / "mixed.bam", tmp_path)
    assert list(table["contig"][table["flagged"].fillna(False)]) == ["chimera"]


def test_a_depth_of_5000_gives_no_call(small, tmp_path):
    write_fasta([("c", small.contigs["right"][:2500])], tmp_path / "a.fa")
    reads = simulate_reads(
        [Molecule(encode(small.contigs["right"][:2500]), 5000, False)],
        Protocol(150, 350, 50, chimeras=0.01),
        1,
        tmp_path,
    )
    map_reads(tmp_path / "a.fa", reads, tmp_path / "a.bam")
    row = audit_contigs(tmp_path / "a.fa", tmp_path / "a.bam", tmp_path).iloc[0]
    assert row["depth"] == pytest.approx(5000, rel=0.02)
    assert not row["flagged"]
