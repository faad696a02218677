"""`asmaudit run`: the pipeline's steps for one sample, in order."""

import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import cast

import pandas as pd

from asmaudit import outputs
from asmaudit.audit import (
    PathName,
    ScoreChoice,
    as_paths,
    find_breakpoints,
    judge_files,
    refuse_absent_gpu,
    run_evaldna,
    run_resmico,
    score_evidence,
)
from asmaudit.contigs.choice import breakpoint_model, is_resmico
from asmaudit.curate.join import join_bins
from asmaudit.curate.traces import trace_breakpoints
from asmaudit.errors import AuditError
from asmaudit.files import refuse_leftovers, refuse_overwriting, scratch
from asmaudit.inputs.bins import as_fasta_files, fasta_stem, find_bins
from asmaudit.inputs.sample import Sample, find_faults, noting
from asmaudit.mapping import DEFAULT_MAPPER, EVALDNA_MAPPER, MAPPERS, RESMICO_MAPPER, map_reads
from asmaudit.models import DEFAULT, is_evaldna
from asmaudit.programs import require
from asmaudit.report.content import run_multiqc, write_content
from asmaudit.report.exports import write_exports
from asmaudit.report.results import SampleFiles, gather_results
from asmaudit.report.samtools import write_stats
from asmaudit.report.versions import installed_versions, model_versions
from asmaudit.tables import read_table, write_table

log = logging.getLogger(__name__)


def _check(sample: Sample, bins: list[Path]) -> None:
    """Also fills in its bins."""
    if not (sample.assembly or sample.bams or sample.runs or sample.long_runs or bins):
        raise AuditError("nothing to audit: give an assembly, bins or both")
    if sample.bams and sample.runs:
        log.warning("Alignments were given, so the short reads are not mapped again")
        sample.runs = []
    faults: list[str] = []
    with noting(faults):
        sample.bins = find_bins(bins)
    if faults := faults + find_faults(sample):
        raise AuditError("\n".join(faults))


def _choose_mapper(mapper: str | None, uses_resmico: bool, uses_evaldna: bool) -> str:
    if mapper not in (None, *MAPPERS):
        raise AuditError(f"{mapper}: is not one of the mappers {', '.join(MAPPERS)}")
    if uses_resmico and mapper not in (None, "bowtie2"):
        raise AuditError("ResMiCo knows only Bowtie2's alignments: leave out --mapper, or use the default contig model")
    return RESMICO_MAPPER if uses_resmico else mapper or (EVALDNA_MAPPER if uses_evaldna else DEFAULT_MAPPER)


def _map(assembly: Path, reads: list[Path], mapper: str, bam: Path, threads: int) -> Path:
    log.info("Mapping %s", reads[0])
    mapping_log = map_reads(assembly, reads, bam, mapper, threads)
    bam.with_suffix(".log").write_text(mapping_log)
    return bam


def _publish(results: Path, outdir: Path) -> None:
    """The old report goes first and the new one comes last, so that no report stands beside other tables."""
    (outdir / outputs.REPORT).unlink(missing_ok=True)
    files = [path.relative_to(results) for path in results.rglob("*") if path.is_file()]
    for file in sorted(files, key=lambda file: file == Path(outputs.REPORT)):
        (outdir / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(results / file, outdir / file)


def _audit_assembly(
    sample: Sample,
    bams: list[Path],
    results: Path,
    contig_model: str | Path,
    scoring: ScoreChoice,
    threads: int,
    device: str,
) -> pd.DataFrame:
    fasta, work = cast(Path, sample.assembly), results.parent
    evidence, contigs = find_breakpoints(fasta, bams, work, breakpoint_model(contig_model), threads)
    if is_evaldna(scoring.model):
        scored = run_evaldna(fasta, bams, work, sample.name, scoring, threads)
        scored.write(results)
        table = scored.assembly
    else:
        table = score_evidence(evidence, contigs, scoring.model, sample.name)
        write_table(table, results / outputs.ASSEMBLY)
    if bams:
        if is_resmico(contig_model):
            contigs = run_resmico(fasta, bams, work, contig_model, threads, device).results
        trace_breakpoints(fasta, bams, contigs.breakpoints, results, threads=threads)
        write_stats(fasta, bams, results)
    contigs.write(results)
    return table


def run_audit(
    outdir: PathName,
    *,
    assembly: PathName | None = None,
    bams: PathName | Iterable[PathName] = (),
    reads: PathName | Iterable[PathName] = (),
    long_reads: PathName | Iterable[PathName] = (),
    platform: str = "",
    bins: PathName | Iterable[PathName] = (),
    coverage_bams: PathName | Iterable[PathName] = (),
    sample: str | None = None,
    mapper: str | None = None,
    contig_model: str | Path = DEFAULT,
    bin_model: str | Path = DEFAULT,
    database: PathName | None = None,
    score_model: str | Path = DEFAULT,
    reapr: bool = False,
    per_chromosome: bool = False,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write every table that the inputs allow, and the report. Returns assembly.tsv, or bins.tsv without one."""
    folder = Path(outdir)
    fasta, mates = Path(assembly) if assembly else None, as_paths(reads)
    given = Sample(
        name=sample or (fasta_stem(fasta) if fasta else "bins"),
        assembly=fasta,
        runs=[mates] if mates else [],
        bams=as_paths(bams),
        coverage_bams=as_paths(coverage_bams),
        long_runs=dict.fromkeys(as_paths(long_reads), platform),
    )
    bin_paths = as_paths(bins)
    _check(given, bin_paths)
    refuse_absent_gpu(device)
    scoring = ScoreChoice(score_model, reapr, per_chromosome)
    uses_evaldna = bool(given.assembly) and is_evaldna(score_model)
    written = [*given.results, *(outputs.EVALDNA_RESULTS if uses_evaldna else ())]
    unwritten = [name for name in outputs.SAMPLE_RESULTS if name not in written]
    refuse_leftovers(folder, dict.fromkeys([*unwritten, f"{outputs.STATS}{given.libraries + 1}.txt"]))
    uses_resmico = bool(given.assembly) and is_resmico(contig_model)
    if given.long_runs and (uses_resmico or uses_evaldna):
        raise AuditError("ResMiCo and EvalDNA know only short reads: use the default models for long ones")
    mapping = _choose_mapper(mapper, uses_resmico, uses_evaldna)
    programs = [*([mapping.partition("-")[0], "samtools"] if given.runs else []), *(["diamond"] if given.bins else [])]
    programs += scoring.programs() + ["minimap2", "samtools"] * bool(given.long_runs)
    runs = [*((mates, mapping) for mates in given.runs), *(([path], own) for path, own in given.long_runs.items())]
    mapped = [f"{outputs.MAPPING_FOLDER}/run{number + 1}.bam" for number in range(len(runs))]
    refuse_overwriting([*bin_paths, *given.bams, *given.coverage_bams], folder, [*written, *mapped])
    require(*programs)
    choices = {"contigs": contig_model, "score": score_model} if given.assembly else {}
    choices |= {"bins": bin_model} if given.bins else {}
    # REAPR does not tell its version.
    versions = installed_versions(
        set(programs) - {"reapr"}, ["pyrodigal", "pyaragorn", "pybarrnap", "pyhmmer"] if given.bins else []
    )
    versions |= model_versions(choices)

    with scratch(folder) as work:
        results = work / "results"
        # Bins first: they are quick, so a fault there costs no mapping.
        if given.bins:
            binned = judge_files(
                as_fasta_files(given.bins, given.assembly, work), work, bin_model, database, threads, device
            )
            table = binned.bins
        if given.assembly:
            alignments = given.bams + [
                _map(given.assembly, *run, results / bam, threads) for run, bam in zip(runs, mapped, strict=True)
            ]
            table = _audit_assembly(given, alignments, results, contig_model, scoring, threads, device)
        if given.bins:
            if given.assembly:
                contigs = read_table(results / outputs.CONTIGS)
                binned = join_bins(binned, given.assembly, contigs, given.coverage_bams, work, threads)
            binned.write(results)
            write_exports(binned.bins, results)
        log.info("Writing the report")
        files = [SampleFiles(given.name, "", f"{results}/", [(results / bam).with_suffix(".log") for bam in mapped])]
        write_content(files, gather_results(files), versions, work / "content")
        run_multiqc(work / "content", results / outputs.REPORT_FOLDER)
        _publish(results, folder)
    log.info("The report is %s", folder / outputs.REPORT)
    return table
