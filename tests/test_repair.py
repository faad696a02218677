import numpy as np
import pandas as pd
import pytest

from asmaudit.curate.repair import repair_assembly
from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import read_records, write_fasta
from asmaudit.tables import BED_COLUMNS, read_table, write_bed, write_table
from helpers import asmaudit, random_bases


def write_audit(folder, records, breakpoints, flagged=()):
    write_fasta(records.items(), folder / "a.fa")
    names = [header.split()[0] for header in records]
    contigs = pd.DataFrame({"contig": names, "length": map(len, records.values()), "status": "ok"})
    is_flagged = contigs["contig"].isin(flagged)
    write_table(contigs.assign(flagged=is_flagged, probability=0.2 + 0.7 * is_flagged), folder / "contigs.tsv")
    rows = [(contig, start, start + 1, "misjoin", score) for contig, start, score in breakpoints]
    write_bed(pd.DataFrame(rows, columns=BED_COLUMNS), folder / "breakpoints.bed")


def test_the_chimera_is_cut_at_its_join(small, full_run, tmp_path):
    asmaudit("repair", small.fasta, full_run, "--outdir", tmp_path)
    cut = read_table(tmp_path / "repair.tsv").query("action == 'cut'")
    assert list(cut["piece"]) == ["chimera_part1", "chimera_part2"]
    assert cut["end"].iloc[0] == pytest.approx(15_000, abs=50)


@pytest.mark.parametrize("drop", [False, True])
def test_an_assembly_with_no_breakpoint_is_copied_whole(tmp_path, drop):
    write_audit(tmp_path, {"a note": "ACGT"}, [])
    assert list(repair_assembly(tmp_path / "a.fa", tmp_path, tmp_path / "out", drop=drop)["action"]) == ["kept"]
    assert list(read_records(tmp_path / "out/repaired.fa")) == [("a note", "ACGT")]


@pytest.mark.parametrize("seed", range(5))
def test_the_map_leads_back_to_every_base(tmp_path, seed):
    rng = np.random.default_rng(seed)
    records = {name: random_bases(rng, 300).lower() for name in ["007 a note", "NA", "NA_part1", "x|y", 'q"']}
    breakpoints = [(rng.choice(["NA", "x|y", 'q"']), rng.integers(1, 300), rng.choice([100, 900])) for _ in range(12)]
    write_audit(tmp_path, records, breakpoints)
    pieces = repair_assembly(tmp_path / "a.fa", tmp_path, tmp_path / "out")
    written = list(read_records(tmp_path / "out/repaired.fa"))
    assert written[0] == ("007 a note", records["007 a note"])
    assert [header.split()[0] for header, _ in written] == list(pieces["piece"])
    assert pieces["piece"].is_unique
    assert "".join(bases for _, bases in written) == "".join(records.values())
    assert [len(bases) for _, bases in written] == list(pieces["end"] - pieces["start"])
    starts = {(contig, start) for contig, start in pieces[["contig", "start"]].values if start}
    assert starts == {(contig, start) for contig, start, score in breakpoints if score == 900}


@pytest.mark.parametrize(("threshold", "dropped"), [(None, ["a"]), (0.1, ["a", "b"]), (0.95, [])])
def test_dropped_contigs_are_kept_apart(tmp_path, threshold, dropped):
    write_audit(tmp_path, {"a": "ACGT", "b": "GGCC"}, [], flagged=["a"])
    repair_assembly(tmp_path / "a.fa", tmp_path, tmp_path, drop=True, threshold=threshold)
    gone, kept = ([name for name, _ in read_records(tmp_path / file)] for file in ("dropped.fa", "repaired.fa"))
    assert (gone, gone + kept) == (dropped, ["a", "b"])


def test_what_cannot_be_repaired_is_refused(tmp_path):
    write_audit(tmp_path, {"a": "ACGT"}, [], flagged=["a"])
    write_fasta([("a", "ACGTA")], tmp_path / "other.fa")
    write_fasta([("a", "ACGT")], tmp_path / "repaired.fa")
    for fasta, results, cause in [
        ("a.fa", tmp_path, "Use --drop"),
        ("other.fa", tmp_path, "differ at the contig 'a'"),
        ("repaired.fa", tmp_path, "would be overwritten"),
        ("a.fa", tmp_path / "nowhere", "has no contigs.tsv"),
    ]:
        with pytest.raises(AuditError, match=cause):
            repair_assembly(tmp_path / fasta, results, tmp_path)
    write_audit(tmp_path, {"a": "ACGT"}, [("a", 9, 900)])
    with pytest.raises(AuditError, match="line 1 is not inside"):
        repair_assembly(tmp_path / "a.fa", tmp_path, tmp_path)
