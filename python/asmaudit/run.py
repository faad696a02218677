"""`asmaudit run`: the pipeline's steps for one sample, in order."""

import logging
import shutil
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from asmaudit import outputs
from asmaudit.audit import PathName, as_paths, audit_bins, audit_reads, run_resmico
from asmaudit.contigs.choice import is_resmico
from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.bins import fasta_stem, find_bins
from asmaudit.inputs.sample import Sample, find_faults, noting
from asmaudit.mapping import DEFAULT_MAPPER, RESMICO_MAPPER, map_reads
from asmaudit.models import DEFAULT
from asmaudit.programs import require
from asmaudit.report.content import run_multiqc, write_content
from asmaudit.report.results import SampleFiles, gather_results
from asmaudit.report.versions import installed_versions, model_versions
from asmaudit.tables import write_table

log = logging.getLogger(__name__)

ASSEMBLY_RESULTS = (outputs.CONTIGS, outputs.BREAKPOINTS, outputs.ASSEMBLY)
BAM = f"{outputs.MAPPING_FOLDER}/run1.bam"
MAPPING_LOG = f"{outputs.MAPPING_FOLDER}/run1.log"


def _checked_sample(
    name: str | None, assembly: Path | None, bams: list[Path], reads: list[Path], bins: list[Path]
) -> Sample:
    if not (assembly or bams or reads or bins):
        raise AuditError("nothing to audit: give an assembly, bins or both")
    if bams and reads:
        log.warning("Alignments were given, so the reads are not mapped again")
    runs = [reads] if reads and not bams else []
    sample = Sample(name or (fasta_stem(assembly) if assembly else "bins"), "", assembly, runs, bams)
    faults: list[str] = []
    with noting(faults):
        sample.bins = find_bins(bins)
    if faults := faults + find_faults(sample):
        raise AuditError("\n".join(faults))
    return sample


def _refuse_leftovers(sample: Sample, outdir: Path) -> None:
    """They would pass for this run's results, and they are not ours to delete."""
    unwritten = [*([] if sample.assembly else ASSEMBLY_RESULTS), *([] if sample.bins else [outputs.BINS])]
    if leftovers := [name for name in unwritten if (outdir / name).exists()]:
        raise AuditError(
            f"{outdir}: holds {', '.join(leftovers)}, which this run would not replace. Use another folder."
        )


def _choose_mapper(mapper: str | None, uses_resmico: bool) -> str:
    if mapper not in (None, "bowtie2", "minimap2"):
        raise AuditError(f"{mapper}: is not one of the mappers bowtie2 and minimap2")
    if uses_resmico and mapper == "minimap2":
        raise AuditError("ResMiCo knows only Bowtie2's alignments: leave out --mapper, or use the default contig model")
    return RESMICO_MAPPER if uses_resmico else mapper or DEFAULT_MAPPER


def _map(assembly: Path, reads: list[Path], mapper: str, results: Path, threads: int) -> Path:
    log.info("Mapping reads")
    mapping_log = map_reads(assembly, reads, results / BAM, mapper, threads)
    (results / MAPPING_LOG).write_text(mapping_log)
    return results / BAM


def _publish(results: Path, outdir: Path) -> None:
    """The old report goes first and the new one comes last, so that no report stands beside other tables."""
    (outdir / outputs.REPORT).unlink(missing_ok=True)
    files = [path.relative_to(results) for path in results.rglob("*") if path.is_file()]
    for file in sorted(files, key=lambda file: file == Path(outputs.REPORT)):
        (outdir / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(results / file, outdir / file)


def run_audit(
    outdir: PathName,
    *,
    assembly: PathName | None = None,
    bams: PathName | Iterable[PathName] = (),
    reads: PathName | Iterable[PathName] = (),
    bins: PathName | Iterable[PathName] = (),
    sample: str | None = None,
    mapper: str | None = None,
    contig_model: str | Path = DEFAULT,
    bin_model: str | Path = DEFAULT,
    database: PathName | None = None,
    score_model: str | Path = DEFAULT,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write every table that the inputs allow, and the report. Returns assembly.tsv, or bins.tsv without one."""
    folder = Path(outdir)
    given = _checked_sample(sample, Path(assembly) if assembly else None, *map(as_paths, (bams, reads, bins)))
    _refuse_leftovers(given, folder)
    uses_resmico = bool(given.assembly) and is_resmico(contig_model)
    mapping = _choose_mapper(mapper, uses_resmico)
    programs = [*([mapping.partition("-")[0], "samtools"] if given.runs else []), *(["diamond"] if given.bins else [])]
    require(*programs)
    choices = {"contigs": contig_model, "score": score_model} if given.assembly else {}
    choices |= {"bins": bin_model} if given.bins else {}
    versions = installed_versions(programs, ["pyrodigal"] if given.bins else [])
    versions |= model_versions(choices)

    with scratch(folder) as work:
        results = work / "results"
        # Bins first: they are quick, so a fault there costs no mapping.
        if given.bins:
            paths = [found.path for found in given.bins]
            table = audit_bins(paths, results, model=bin_model, database=database, threads=threads, device=device)
        if given.assembly:
            alignments = given.bams or [_map(given.assembly, run, mapping, results, threads) for run in given.runs]
            contigs, table = audit_reads(
                given.assembly, alignments, work, given.name, contig_model, score_model, threads
            )
            if uses_resmico and alignments:
                contigs = run_resmico(given.assembly, alignments, work, contig_model, threads, device).results
            contigs.write(results)
            write_table(table, results / outputs.ASSEMBLY)
        log.info("Writing the report")
        files = [SampleFiles(given.name, "", f"{results}/", [results / MAPPING_LOG] if given.runs else [])]
        write_content(files, gather_results(files), versions, work / "content")
        run_multiqc(work / "content", results / outputs.REPORT_FOLDER)
        _publish(results, folder)
    log.info("The report is %s", folder / outputs.REPORT)
    return table
