import numpy as np
import pandas as pd
import pytest

from asmaudit.audit import audit_contigs, audit_score
from asmaudit.curate.repair import repair_assembly
from asmaudit.errors import AuditError
from asmaudit.evidence import seen
from asmaudit.evidence.scan import gather_evidence
from asmaudit.inputs.bases import decode, encode, reverse_complement
from asmaudit.inputs.fasta import read_records, write_fasta
from asmaudit.inputs.long_reads import guess_platform, platform_named
from asmaudit.mapping import map_reads
from asmaudit.tables import read_bed, read_table
from asmaudit.training.long_sequencing import simulate_long_reads
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import asmaudit, random_bases

RNG = np.random.default_rng(5)
CIRCLE, ONE, TWO = (random_bases(RNG, size) for size in (15_000, 45_000, 30_000))
TURNED = decode(reverse_complement(encode(ONE[20_000:26_000])))
CONTIGS = {
    "true circular=yes": CIRCLE,
    "wrong": ONE[:10_000] + ONE[10_400:20_000] + TURNED + ONE[26_000:35_000] + TWO[20_000:],
    "utg000001c": TWO[:20_000],
    "rest": ONE[35_000:],
}
FAULTS = [
    *(("wrong", 10_000, "relocation"), ("wrong", 19_600, "inversion"), ("wrong", 25_600, "inversion")),
    *(("wrong", 34_600, "misjoin"), ("utg000001c", 0, "false_circle")),
]


def molecules(depth):
    return [Molecule(encode(bases), depth, bases is CIRCLE) for bases in (CIRCLE, ONE, TWO)]


def long_reads(platform, folder):
    return simulate_long_reads(molecules(20), Protocol(4000, 0, 0, chimeras=0.01, platform=platform), 1, folder)


def score_of_circles(contigs, folder):
    write_fasta(((f"c{number}", bases) for number, bases in enumerate(contigs)), folder / "a.fa")
    circles = [Molecule(encode(bases), 20, True) for bases in (CIRCLE, ONE, TWO)]
    reads = simulate_long_reads(circles, Protocol(4000, 0, 0, platform="nanopore"), 1, folder)
    map_reads(folder / "a.fa", reads, folder / "a.bam", "nanopore")
    return audit_score(folder / "a.fa", folder / "a.bam", folder).iloc[0]


def assert_all_found(results):
    calls = read_bed(results / "breakpoints.bed").query("score >= 500")
    assert calls[["contig", "kind"]].values.tolist() == [[contig, kind] for contig, _, kind in FAULTS]
    assert np.allclose(calls["start"], [position for _, position, _ in FAULTS], atol=100)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """A hybrid run, from reads of both kinds."""
    folder = tmp_path_factory.mktemp("hybrid")
    write_fasta(CONTIGS.items(), folder / "a.fa")
    first, second = simulate_reads(molecules(10), Protocol(150, 350, 50), 1, folder)
    inputs = ["--reads", first, "--reads", second, "--long-reads", *long_reads("nanopore", folder / "long")]
    asmaudit("run", "--assembly", folder / "a.fa", *inputs, "--outdir", folder / "out")
    return folder


@pytest.mark.parametrize("platform", ["hifi", "nanopore", "pacbio-clr"])
def test_each_kind_of_error_is_found_and_a_true_circle_is_none(platform, tmp_path):
    write_fasta(CONTIGS.items(), tmp_path / "a.fa")
    [reads] = long_reads(platform, tmp_path)
    assert guess_platform(reads) == platform
    map_reads(tmp_path / "a.fa", [reads], tmp_path / "a.bam", platform)
    table = audit_contigs(tmp_path / "a.fa", tmp_path / "a.bam", tmp_path)
    assert list(table["flagged"]) == [False, True, True, False]
    assert (table["variants_per_kb"] < 1).all()
    assert_all_found(tmp_path)


def test_both_kinds_of_read_are_used(audited):
    assert_all_found(audited / "out")
    assert read_table(audited / "out/contigs.tsv")["depth"][0] == pytest.approx(30, abs=4)
    assert "utg000001c: false_circle at 0" in (audited / "out/multiqc/multiqc_report.html").read_text()


def test_repair_cuts_misjoins_and_takes_back_a_false_circles_claim(audited, tmp_path):
    repair_assembly(audited / "a.fa", audited / "out", tmp_path)
    headers = [header for header, _ in read_records(tmp_path / "repaired.fa")]
    assert headers == ["true circular=yes", *(f"wrong_part{part}" for part in range(1, 6)), "utg000001c_part1", "rest"]


def test_the_true_sequences_score_in_full_and_base_errors_are_counted(tmp_path):
    changed = encode(ONE).copy()
    changed[500::500] = (changed[500::500] + 1) % 4
    row = score_of_circles([CIRCLE, decode(changed), TWO], tmp_path)
    assert row["score"] > 98
    assert row["qv"] == pytest.approx(30, abs=1)


@pytest.mark.parametrize("parts", [[ONE[:31_000], ONE[23_000:] + ONE[:8000]], [ONE[:-1500]]])
def test_overlapping_pieces_and_an_unclosed_circle_are_not_whole(parts, tmp_path):
    assert score_of_circles([CIRCLE, *parts, TWO], tmp_path)["score"] < 90


def test_a_misjoin_at_a_repeat_is_found_though_reads_pass_both_its_ends(tmp_path):
    repeat = CIRCLE[:3000]
    one, two = (bases[:20_000] + repeat + bases[20_000:] for bases in (ONE, TWO))
    strands = [Molecule(encode(bases), 25, False) for bases in (one, two)]
    reads = simulate_long_reads(strands, Protocol(7000, 0, 0, platform="hifi"), 1, tmp_path)
    for name, contigs in {
        "right": [one, two],
        "wrong": [one[:23_000] + two[23_000:], two[:20_000], one[23_000:]],
    }.items():
        write_fasta(((f"c{number}", bases) for number, bases in enumerate(contigs)), tmp_path / "a.fa")
        map_reads(tmp_path / "a.fa", reads, tmp_path / f"{name}.bam", "hifi")
        table = audit_contigs(tmp_path / "a.fa", tmp_path / f"{name}.bam", tmp_path)
        assert list(table["flagged"]) == {"right": [False, False], "wrong": [True, False, False]}[name]


def test_a_strain_that_leaves_the_contig_lowers_the_score_but_is_no_error(tmp_path):
    write_fasta([("c", ONE)], tmp_path / "a.fa")
    rows = []
    for other in (ONE, ONE[:12_000] + ONE[12_000:28_000][::-1].translate(str.maketrans("ACGT", "TGCA")) + ONE[28_000:]):
        strains = [Molecule(encode(ONE), 20, True), Molecule(encode(other), 12, True)]
        reads = simulate_long_reads(strains, Protocol(5000, 0, 0, platform="hifi"), 1, tmp_path)
        map_reads(tmp_path / "a.fa", reads, tmp_path / "a.bam", "hifi")
        rows.append(audit_score(tmp_path / "a.fa", tmp_path / "a.bam", tmp_path).iloc[0])
    assert rows[1]["score"] < rows[0]["score"] - 3
    assert rows[1]["misassemblies"] < 0.5


def test_windows_and_threads_change_nothing(audited, tmp_path, monkeypatch):
    inputs = audited / "a.fa", [audited / "out/mapping/run2.bam"]
    whole = gather_evidence(*inputs, tmp_path / "whole.npz")
    monkeypatch.setattr(seen, "WINDOW", 7000)
    parts = gather_evidence(*inputs, tmp_path / "parts.npz", threads=2)
    pd.testing.assert_frame_equal(whole.contigs, parts.contigs)
    np.testing.assert_equal(*([tuple(batch) for batch in each.windows("long")] for each in (whole, parts)))


def test_platforms_are_told_from_names_and_short_reads_are_refused(small, tmp_path):
    for title, platform in {
        "m64011_190830/7/ccs": "hifi",
        "m120114_0119/12/0_4700": "pacbio-clr",
        "x": "nanopore",
    }.items():
        write_fasta([(title, ONE)], tmp_path / "reads.fa.gz")
        assert guess_platform(tmp_path / "reads.fa.gz") == platform
    assert platform_named("OXFORD_NANOPORE_HQ") == "nanopore"
    with pytest.raises(AuditError, match="most are under 1000 bp"):
        guess_platform(small.reads[0])
