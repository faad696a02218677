import numpy as np
import pandas as pd
import pysam
import pytest

from asmaudit.audit import audit_contigs
from asmaudit.contigs.model import SAME_EVENT, local_peaks
from asmaudit.inputs.fasta import write_fasta
from asmaudit.mapping import map_reads
from asmaudit.tables import read_bed, read_table
from helpers import asmaudit


@pytest.mark.parametrize(("mapper", "mates"), [("bowtie2", 2), ("bowtie2-local", 2), ("minimap2", 2), ("minimap2", 1)])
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
    asmaudit("contigs", small.fasta, small.bam, "--outdir", tmp_path, "--threads", 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["breakpoints.bed", "contigs.tsv"]
    for path in tmp_path.iterdir():
        assert path.read_text() == (full_run / path.name).read_text()


def test_contig_order_changes_no_figure(small, full_run, tmp_path):
    write_fasta(reversed(small.contigs.items()), tmp_path / "reversed.fa")
    audit_contigs(tmp_path / "reversed.fa", small.bam, tmp_path)
    ours, theirs = ((folder / "contigs.tsv").read_text().splitlines() for folder in (tmp_path, full_run))
    assert sorted(ours) == sorted(theirs)


def test_long_reads_get_a_status_and_no_figure(small, tmp_path):
    header = {"SQ": [{"SN": name, "LN": len(sequence)} for name, sequence in small.contigs.items()]}
    with pysam.AlignmentFile(tmp_path / "long.bam", "wb", header=header) as bam:
        for start in range(0, 25_000, 500):
            bases = small.contigs["right"][start : start + 5000]
            line = f"r{start}\t0\tright\t{start + 1}\t60\t5000M\t*\t0\t0\t{bases}\t*"
            bam.write(pysam.AlignedSegment.fromstring(line, bam.header))
    table = audit_contigs(small.fasta, tmp_path / "long.bam", tmp_path)
    assert set(table["status"]) == {"reads longer than 320 bp are not supported"}
    assert table["probability"].isna().all()


@pytest.mark.parametrize("seed", range(5))
def test_peaks_are_the_rows_that_no_neighbour_beats(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"contig": rng.integers(3, size=60), "position": rng.integers(5000, size=60)})
    rows = rows.sort_values(["contig", "position"]).assign(margin=rng.random(60))
    near = [(rows["contig"] == contig) & ((rows["position"] - at).abs() <= SAME_EVENT) for contig, at, _ in rows.values]
    is_peak = [margin == rows["margin"][mask].max() for margin, mask in zip(rows["margin"], near, strict=True)]
    assert local_peaks(rows).equals(rows[is_peak])
