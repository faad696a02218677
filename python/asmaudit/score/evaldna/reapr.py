"""Running REAPR itself, as EvalDNA does, and reading what it leaves."""

from pathlib import Path

import pandas as pd
import pysam

from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.programs import run_piped
from asmaudit.score.evaldna.metrics import RECORD_COLUMNS, Findings

_RESULTS = "reapr"


def _write_renamed(fasta: Path, bam: Path, work: Path) -> dict[str, str]:
    """REAPR stops at most punctuation, so it sees each sequence under its number in the BAM. Returns the way back."""
    with pysam.AlignmentFile(str(bam)) as alignments:
        lengths = dict(zip(alignments.references, alignments.lengths, strict=True))
    numbered = {name: f"s{number}" for number, name in enumerate(lengths)}
    write_fasta(((numbered[name], bases) for name, bases in read_fasta(fasta) if bases), work / "assembly.fa")
    header = ["@HD\tVN:1.0\tSO:coordinate", *(f"@SQ\tSN:{numbered[name]}\tLN:{lengths[name]}" for name in lengths)]
    (work / "header.sam").write_text("\n".join(header) + "\n")
    with (work / "reads.bam").open("wb") as target:
        run_piped(["samtools", "reheader", "--no-PG", work / "header.sam", bam.absolute()], stdout=target)
    return {number: name for name, number in numbered.items()}


def _run_stages(work: Path) -> None:
    results = work / _RESULTS
    run_piped(["reapr", "preprocess", "assembly.fa", "reads.bam", _RESULTS], cwd=work)
    inserts = dict(line.split() for line in (results / "00.Sample/insert.stats.txt").read_text().splitlines())
    longest = min(int(inserts["pc99"]), int(2 * float(inserts["mean"])))
    run_piped(["reapr", "stats", "-j", longest, "./", "01.stats"], cwd=results)
    run_piped(["reapr", "fcdrate", "./", "01.stats", "02.fcdrate"], cwd=results)
    cutoff = (results / "02.fcdrate.info.txt").read_text().splitlines()[-1].split()[0]
    run_piped(["reapr", "score", "00.assembly.fa.gaps.gz", "00.in.bam", "01.stats", cutoff, "03.score"], cwd=results)


def _read_findings(results: Path, names: dict[str, str]) -> Findings:
    records = pd.read_csv(results / "03.score.errors.gff.gz", sep="\t", names=range(9), dtype={0: str, 3: int, 4: int})
    records = records[[0, 2, 3, 4]].set_axis(RECORD_COLUMNS, axis=1)
    error_free = pd.Series(0, list(names))
    columns = ["contig", "position", "score"]
    with pd.read_csv(results / "03.score.per_base.gz", sep="\t", names=columns, chunksize=2_000_000) as chunks:
        for chunk in chunks:
            error_free = error_free.add(chunk.loc[chunk["score"] == 1, "contig"].value_counts(), fill_value=0)
    return Findings(records.assign(contig=records["contig"].map(names)), error_free.astype(int).rename(names))


def run_reapr(fasta: Path, bam: Path, parent: Path) -> Findings:
    """`bam` is sorted, and has been checked against `fasta`."""
    with scratch(parent) as work:
        names = _write_renamed(fasta, bam, work)
        try:
            _run_stages(work)
        except AuditError as error:
            raise AuditError(
                f"{error}\nREAPR cannot judge very fragmented assemblies. Without --reapr, ours can."
            ) from error
        return _read_findings(work / _RESULTS, names)
