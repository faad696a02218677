import numpy as np
import pandas as pd
import pysam
import pytest

from asmaudit.audit import audit_contigs
from asmaudit.contigs.model import SAME_EVENT, local_peaks
from asmaudit.inputs.bases import decode, encode, reverse_complement
from asmaudit.inputs.fasta import write_fasta
from asmaudit.interpret import explain_model
from asmaudit.mapping import map_reads
from asmaudit.tables import read_bed, read_table
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import asmaudit, random_bases


@pytest.mark.parametrize(
    ("mapper", "mates"), [("bowtie2", 2), ("bowtie2-local", 2), ("bwa", 2), ("minimap2", 2), ("minimap2", 1)]
)
def test_the_misjoin_is_found_and_nothing_else(small, tmp_path, mapper, mates):
    map_reads(small.fasta, small.reads[:mates], tmp_path / "reads.bam", mapper)
    table = audit_contigs(small.fasta, tmp_path / "reads.bam", tmp_path)
    assert list(table["contig"][table["flagged"].fillna(False)]) == ["chimera"]
    sure = read_bed(tmp_path / "breakpoints.bed").query("score >= 500")
    assert len(sure) == 1
    assert abs(sure["start"].item() - 15_000) <= 100


def test_every_contig_has_a_row_and_a_status(small, full_run):
    table = read_table(full_run / "contigs.tsv").set_index("contig")
    assert list(table.index) == list(small.contigs)
    assert table.loc[["short", "unread"], "status"].tolist() == ["shorter than 1000 bp", "depth under 1"]
    assert (table["probability"].isna() == (table["status"] != "ok")).all()
    assert table.at["right", "depth"] == pytest.approx(25, abs=1)


def test_the_command_gives_the_table_of_a_full_run(small, full_run, tmp_path):
    asmaudit("contigs", small.fasta, full_run / "mapping/run1.bam", "--outdir", tmp_path, "--threads", 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["breakpoints.bed", "contigs.tsv"]
    for path in tmp_path.iterdir():
        assert path.read_text() == (full_run / path.name).read_text()


def test_contig_order_changes_no_figure(small, full_run, tmp_path):
    write_fasta(reversed(small.contigs.items()), tmp_path / "reversed.fa")
    audit_contigs(tmp_path / "reversed.fa", full_run / "mapping/run1.bam", tmp_path)
    ours, theirs = ((folder / "contigs.tsv").read_text().splitlines() for folder in (tmp_path, full_run))
    assert sorted(ours) == sorted(theirs)


def test_reads_neither_short_nor_long_get_a_status_and_no_figure(small, tmp_path):
    header = {"SQ": [{"SN": name, "LN": len(sequence)} for name, sequence in small.contigs.items()]}
    with pysam.AlignmentFile(tmp_path / "long.bam", "wb", header=header) as bam:
        for start in range(0, 25_000, 500):
            bases = small.contigs["right"][start : start + 600]
            line = f"r{start}\t0\tright\t{start + 1}\t60\t600M\t*\t0\t0\t{bases}\t*"
            bam.write(pysam.AlignedSegment.fromstring(line, bam.header))
    table = audit_contigs(small.fasta, tmp_path / "long.bam", tmp_path)
    assert set(table["status"]) == {"reads of 320-1000 bp are not supported"}
    assert table["probability"].isna().all()


@pytest.mark.parametrize("seed", range(5))
def test_peaks_are_the_rows_that_no_neighbour_beats(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"contig": rng.integers(3, size=60), "position": rng.integers(5000, size=60)})
    rows = rows.sort_values(["contig", "position"]).assign(margin=rng.random(60))
    near = [(rows["contig"] == contig) & ((rows["position"] - at).abs() <= SAME_EVENT) for contig, at, _ in rows.values]
    is_peak = [margin == rows["margin"][mask].max() for margin, mask in zip(rows["margin"], near, strict=True)]
    assert local_peaks(rows).equals(rows[is_peak])


def audited(folder, contigs, molecules, protocol, mapper="minimap2"):
    """The contig table and the likely breakpoints, from new reads of `molecules`."""
    write_fasta(contigs.items(), folder / "a.fa")
    map_reads(folder / "a.fa", simulate_reads(molecules, protocol, 1, folder), folder / "a.bam", mapper, 2)
    table = audit_contigs(folder / "a.fa", folder / "a.bam", folder).set_index("contig")
    return table, read_bed(folder / "breakpoints.bed").query("score >= 500")


@pytest.mark.parametrize("mapper", ["minimap2", "bowtie2"])
@pytest.mark.parametrize(
    "protocol",
    [Protocol(250, 260, 90), Protocol(150, 350, 130, gc_bias=6, duplicates=0.2, chimeras=0.02)],
    ids=["adapters and overlaps", "skew, GC bias, duplicates and chimeras"],
)
def test_a_librarys_flaws_are_not_called_misassemblies(genomes, tmp_path, protocol, mapper):
    true = genomes["H_pylori_G27"][100_000:160_000]
    contigs = {f"c{start}": true[start : start + 10_000] for start in range(0, len(true), 10_000)}
    table, sure = audited(tmp_path, contigs, [Molecule(encode(true), 20, circular=False)], protocol, mapper)
    assert sure.empty
    assert not table["flagged"].any()


@pytest.mark.parametrize("mapper", ["minimap2", "bowtie2"])
def test_a_circles_origin_is_no_breakpoint(tmp_path, mapper):
    rng = np.random.default_rng(2)
    circles = [random_bases(rng, size) for size in (1500, 5000, 12_000)]
    # Assemblers leave a k-mer's overlap at a circle's ends, unless it has been trimmed.
    contigs = {f"c{overlap}": circle + circle[:overlap] for circle, overlap in zip(circles, (0, 55, 141), strict=True)}
    molecules = [Molecule(encode(circle), 40, circular=True) for circle in circles]
    table, sure = audited(tmp_path, contigs, molecules, Protocol(150, 400, 60), mapper)
    assert sure.empty
    assert not table["flagged"].any()


@pytest.mark.parametrize("depth", [20, 1000])
def test_a_false_join_at_a_repeat_is_told_from_a_true_one(tmp_path, depth):
    rng = np.random.default_rng(3)
    repeat, other_repeat = random_bases(rng, 160), random_bases(rng, 160)
    a, b, c, d, e, f, g, h = (random_bases(rng, 1500) for _ in range(8))
    truth = [a + repeat + b, c + repeat + d, e + other_repeat + f, g + other_repeat + h]
    contigs = {"false": a + repeat + d, "true": truth[2], "b": b, "c": c, "g": g, "h": h}
    molecules = [Molecule(encode(sequence), depth, circular=False) for sequence in truth]
    table, sure = audited(tmp_path, contigs, molecules, Protocol(150, 400, 60))
    assert list(table.index[table["flagged"]]) == ["false"]
    assert 1400 < sure["start"].item() < 1760


def test_kinds_are_named(tmp_path):
    true = random_bases(np.random.default_rng(4), 30_000)
    turned = decode(reverse_complement(encode(true[13_000:17_000])))
    contigs = {
        "relocation": true[:5000] + true[5200:10_000],
        "inversion": true[10_000:13_000] + turned + true[17_000:20_000],
        "misjoin": true[25_000:29_000] + true[21_000:24_000],
    }
    _, sure = audited(tmp_path, contigs, [Molecule(encode(true), 25, circular=False)], Protocol(150, 400, 50))
    assert list(sure["contig"]) == list(sure["kind"]) == ["relocation", "inversion", "inversion", "misjoin"]


def test_explain_ranks_the_trees_features(small, tmp_path):
    table = explain_model(small.fasta, small.bam, tmp_path, windows=2)
    assert table["importance"].is_monotonic_decreasing
    assert table["feature"].head(10).str.contains("unbridged|excess|clip|stray").any()
    assert read_table(tmp_path / "features.tsv")["share"].sum() == pytest.approx(100, abs=0.1)
