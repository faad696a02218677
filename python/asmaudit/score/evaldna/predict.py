"""From alignments to EvalDNA's assembly.tsv, scaffolds.tsv and errors.gff."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.evidence.sample import OpenSample, open_sample
from asmaudit.files import scratch
from asmaudit.inputs.bases import decode
from asmaudit.inputs.fasta import n50, write_fasta
from asmaudit.mapping import EVALDNA_MAPPER, map_reads
from asmaudit.programs import run_piped
from asmaudit.progress import progress
from asmaudit.score.evaldna.inserts import survey_reads
from asmaudit.score.evaldna.metrics import RECORD_COLUMNS, Findings, assembly_metrics, sequence_metrics, tally
from asmaudit.score.evaldna.model import EvaldnaModel
from asmaudit.score.evaldna.reapr import run_reapr
from asmaudit.score.evaldna.scan import find_errors
from asmaudit.tables import write_table

MOST_CHROMOSOMES = 100
INSERT_TOLERANCE = 1.25
# A sequence's row is for a FASTA that holds it alone, where fewer reads than this say nothing of it.
LEAST_DEPTH = 5
NO_PAIRS = "EvalDNA needs pairs whose mates face each other and do not overlap"


class Measured(NamedTuple):
    tallies: pd.DataFrame
    findings: Findings


@dataclass(frozen=True)
class EvaldnaResults:
    assembly: pd.DataFrame
    scaffolds: pd.DataFrame
    findings: Findings

    def write(self, outdir: Path, prefix: str = "") -> None:
        self.findings.write_gff(outdir / (prefix + outputs.ERRORS))
        write_table(self.scaffolds, outdir / (prefix + outputs.SCAFFOLDS))
        write_table(self.assembly, outdir / (prefix + outputs.ASSEMBLY))


@contextmanager
def open_library(fasta: Path, bams: Sequence[Path], parent: Path, threads: int) -> Iterator[OpenSample]:
    """REAPR knows one insert size, so several files must be runs of one library, and are merged."""
    with open_sample(fasta, bams, parent, threads) as sample:
        if len(bams) == 1:
            yield sample
            return
        inserts = [library.insert_median for library in sample.libraries]
        if max(inserts) > INSERT_TOLERANCE * min(inserts):
            raise AuditError(f"EvalDNA takes one library, and these have inserts of {inserts} bp: give one of them")
        with scratch(parent) as work:
            for number, reader in enumerate(sample.readers):
                (work / f"run{number}.bam").symlink_to(reader.alignments.bam)
            runs = sorted(work.iterdir())
            run_piped(["samtools", "merge", "-u", "-o", "-", *runs], ["samtools", "sort", "-o", "all.bam"], cwd=work)
            with open_sample(fasta, [work / "all.bam"], work, threads) as merged:
                yield merged


def measure(sample: OpenSample, work: Path, threads: int, uses_reapr: bool) -> Measured:
    """Without usable pairs, nothing is found and no base is error-free."""
    assembly, [reader] = sample.assembly, sample.readers
    reads, inserts = survey_reads(reader, assembly)
    if inserts is None:
        findings = Findings(pd.DataFrame(columns=RECORD_COLUMNS), pd.Series(np.nan, assembly.names))
    elif uses_reapr:
        findings = run_reapr(assembly.path, reader.alignments.bam, work)
    else:
        findings = find_errors(reader, assembly, inserts, work, threads)
    return Measured(tally(assembly, reads, findings), findings)


def measure_each_alone(sample: OpenSample, parent: Path, threads: int, uses_reapr: bool) -> Measured:
    """As for EvalDNA's training rows: all the reads are mapped to one chromosome at a time."""
    assembly, parts = sample.assembly, []
    if len(assembly.names) > MOST_CHROMOSOMES:
        raise AuditError(
            f"{assembly.path}: has over {MOST_CHROMOSOMES} sequences, each of which would cost a mapping of all "
            "reads. For --per-chromosome, give a FASTA of the chromosomes alone, with the same alignments."
        )
    with scratch(parent) as work:
        mates, bam = [work / "1.fq", work / "2.fq"], work / "alone.bam"
        collate: list[str | Path] = ["samtools", "collate", "-u", "-O", sample.readers[0].alignments.bam, "collate"]
        unpack = "samtools fastq -1 1.fq -2 2.fq -0 /dev/null -s /dev/null"
        run_piped(collate, unpack.split(), cwd=work)
        if not mates[0].stat().st_size:
            raise AuditError(NO_PAIRS)
        contigs = np.flatnonzero(assembly.lengths).tolist()
        for contig in progress(contigs, "Mapping to each sequence", len(contigs)):
            bases = decode(assembly.codes(contig, 0, assembly.lengths[contig]))
            write_fasta([(assembly.names[contig], bases)], work / "alone.fa")
            map_reads(work / "alone.fa", mates, bam, EVALDNA_MAPPER, threads)
            with open_sample(work / "alone.fa", [bam], work, threads) as alone:
                parts.append(measure(alone, work, threads, uses_reapr))
    records, error_free = zip(*(part.findings for part in parts), strict=True)
    return Measured(pd.concat(part.tallies for part in parts), Findings(pd.concat(records), pd.concat(error_free)))


def _judged(metrics: pd.DataFrame, model: EvaldnaModel) -> pd.DataFrame:
    table = model.judge(metrics)
    faults = {
        NO_PAIRS: metrics["error_free_bases"].isna(),
        f"too little depth: under {LEAST_DEPTH}x": metrics["depth"] < LEAST_DEPTH,
    }
    for status, is_at_fault in faults.items():
        table.loc[is_at_fault] = np.nan, np.nan, status
    return table.join(metrics.round(6).round({"depth": 2}))[["score", "evaldna_raw", *metrics, "status"]]


def judge(measured: Measured, model: EvaldnaModel, sample: str) -> EvaldnaResults:
    tallies = measured.tallies
    assembly = _judged(assembly_metrics(tallies), model)
    assembly = assembly.assign(sample=sample, accuracy=np.nan, misassemblies=np.nan, qv=np.nan)
    assembly = assembly.assign(contigs=len(tallies), n50=n50(tallies["length"]))
    first = ["sample", "score", "accuracy", "misassemblies", "qv", "error_free_bases", "evaldna_raw", "contigs", "n50"]
    assembly = assembly[list(dict.fromkeys([*first, *assembly]))].astype({"length": int})
    scaffolds = _judged(sequence_metrics(tallies), model).rename_axis("contig").reset_index()
    return EvaldnaResults(assembly, scaffolds, measured.findings)
