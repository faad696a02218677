"""The Python interface: a function for each of `asmaudit contigs`, `score`, `bins` and `evidence`.

Each writes its tables into `outdir` and returns the main one. Heavy libraries load only when they are needed.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from asmaudit import outputs
from asmaudit.contigs.choice import breakpoint_model, is_resmico
from asmaudit.errors import AuditError
from asmaudit.files import refuse_leftovers, refuse_overwriting, scratch
from asmaudit.inputs.bins import Bin, as_fasta_files, fasta_stem, find_bins
from asmaudit.models import DEFAULT, StoredModel, is_evaldna, open_model
from asmaudit.programs import require
from asmaudit.tables import write_table

if TYPE_CHECKING:
    from asmaudit.bins.results import BinResults
    from asmaudit.bins.search import Searched
    from asmaudit.contigs.resmico.predict import Scored
    from asmaudit.contigs.results import ContigResults
    from asmaudit.evidence.store import Evidence
    from asmaudit.score.evaldna.predict import EvaldnaResults

PathName = str | PathLike[str]


def as_paths(names: PathName | Iterable[PathName]) -> list[Path]:
    return [Path(names)] if isinstance(names, str | PathLike) else [Path(name) for name in names]


def refuse_absent_gpu(device: str) -> None:
    """Before any work, and also where no network would be run. PyTorch is loaded only if a GPU was asked for."""
    if device == "cuda":
        from asmaudit.devices import choose_device

        choose_device(device, threads=1)


def run_resmico(fasta: Path, bams: list[Path], work: Path, model: str | Path, threads: int, device: str) -> Scored:
    from asmaudit.contigs.resmico.model import load_resmico
    from asmaudit.contigs.resmico.predict import score_contigs
    from asmaudit.devices import choose_device
    from asmaudit.evidence.sample import open_sample

    loaded, target = load_resmico(model), choose_device(device, threads=1)
    with open_sample(fasta, bams, work, threads) as sample:
        return score_contigs(sample, loaded, target, threads)


def find_breakpoints(
    fasta: Path, bams: list[Path], work: Path, model: str | Path, threads: int
) -> tuple[Evidence, ContigResults]:
    from asmaudit.contigs.model import load_contig_model
    from asmaudit.contigs.predict import predict_contigs
    from asmaudit.evidence.scan import gather_evidence

    loaded = load_contig_model(model)
    evidence = gather_evidence(fasta, bams, work / outputs.EVIDENCE, threads)
    return evidence, predict_contigs(evidence, loaded, threads)


def audit_contigs(
    fasta: PathName,
    bams: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    model: str | Path = DEFAULT,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write contigs.tsv and breakpoints.bed, from alignments of the reads that built the assembly."""
    uses_resmico = is_resmico(model)
    refuse_absent_gpu(device)
    refuse_leftovers(Path(outdir), [outputs.REPORT])
    with scratch(Path(outdir)) as work:
        inputs = (Path(fasta), as_paths(bams), work, model, threads)
        results = run_resmico(*inputs, device).results if uses_resmico else find_breakpoints(*inputs)[1]
    results.write(Path(outdir))
    return results.contigs


class ScoreChoice(NamedTuple):
    """The last two are for EvalDNA."""

    model: str | Path = DEFAULT
    reapr: bool = False
    per_chromosome: bool = False

    def programs(self) -> list[str]:
        """Those that it needs. Options that the model has no use for are refused."""
        if not is_evaldna(self.model) and (self.reapr or self.per_chromosome):
            raise AuditError("--reapr and --per-chromosome are for EvalDNA: choose evaldna as the score's model")
        return [*(["reapr", "samtools"] * self.reapr), *(["smalt", "samtools"] * self.per_chromosome)]


def run_evaldna(
    fasta: Path, bams: list[Path], work: Path, sample: str, choice: ScoreChoice, threads: int
) -> EvaldnaResults:
    from asmaudit.score.evaldna.model import load_evaldna
    from asmaudit.score.evaldna.predict import judge, measure, measure_each_alone, open_library

    if not bams:
        raise AuditError(f"{fasta}: EvalDNA needs reads or alignments")
    model = load_evaldna(choice.model)
    with open_library(fasta, bams, work, threads) as opened:
        measured = (measure_each_alone if choice.per_chromosome else measure)(opened, work, threads, choice.reapr)
    return judge(measured, model, sample)


def score_evidence(evidence: Evidence, contigs: ContigResults, model: str | Path, sample: str) -> pd.DataFrame:
    from asmaudit.score.model import load_score_model
    from asmaudit.score.predict import predict_score

    return predict_score(evidence, contigs.breakpoints, load_score_model(model), sample)


def audit_score(
    fasta: PathName,
    bams: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    sample: str | None = None,
    model: str | Path = DEFAULT,
    contig_model: str | Path = DEFAULT,
    reapr: bool = False,
    per_chromosome: bool = False,
    threads: int = 1,
) -> pd.DataFrame:
    """Write assembly.tsv, and with EvalDNA scaffolds.tsv and errors.gff. `sample` is by default the FASTA's name."""
    name, choice = sample or fasta_stem(Path(fasta)), ScoreChoice(model, reapr, per_chromosome)
    require(*choice.programs())
    refuse_leftovers(Path(outdir), [outputs.REPORT, *(() if is_evaldna(model) else outputs.EVALDNA_RESULTS)])
    with scratch(Path(outdir)) as work:
        if is_evaldna(model):
            results = run_evaldna(Path(fasta), as_paths(bams), work, name, choice, threads)
            results.write(Path(outdir))
            return results.assembly
        found = find_breakpoints(Path(fasta), as_paths(bams), work, breakpoint_model(contig_model), threads)
        table = score_evidence(*found, model, name)
    write_table(table, Path(outdir) / outputs.ASSEMBLY)
    return table


def audit_evidence(
    fasta: PathName, bams: PathName | Iterable[PathName], outdir: PathName, *, threads: int = 1
) -> pd.DataFrame:
    """Write evidence.npz, and return its totals for each contig."""
    from asmaudit.evidence.scan import gather_evidence

    return gather_evidence(Path(fasta), as_paths(bams), Path(outdir) / outputs.EVIDENCE, threads).contigs


def search_bins(bins: list[Bin], work: Path, stored: StoredModel, database: PathName | None, threads: int) -> Searched:
    from asmaudit.bins.proteins import write_proteins
    from asmaudit.bins.search import Searched, search_for, search_proteins

    search, proteins, contents, hits = search_for(stored, database), work / "p.faa", work / "c.npz", work / "hits.tsv"
    statistics = write_proteins(bins, proteins, contents, threads)
    search_proteins(proteins, search, hits, threads)
    return Searched(statistics, contents, hits)


def judge_files(
    bins: list[Bin], work: Path, model: str | Path, database: PathName | None, threads: int, device: str
) -> BinResults:
    stored = open_model("bins", model)
    require("diamond")
    refuse_absent_gpu(device)
    with ThreadPoolExecutor(1) as pool:
        if threads > 1:
            # Loading it takes as long as calling a bin's genes.
            pool.submit(import_module, "torch")
        searched = search_bins(bins, work, stored, database, threads)

    from asmaudit.bins.predict import predict_bins
    from asmaudit.devices import choose_device

    return predict_bins(searched, stored, choose_device(device, threads))


def audit_bins(
    paths: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    assembly: PathName | None = None,
    model: str | Path = DEFAULT,
    database: PathName | None = None,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write bins.tsv, bin_contigs.tsv and the exports, from FASTA files, folders, list files or binning tables.

    Tables need the `assembly`, and a DeepCheck model needs the `database`.
    """
    from asmaudit.report.exports import write_exports

    given = as_paths(paths)
    bins = find_bins(given)
    refuse_overwriting(given, Path(outdir), outputs.RESULTS_OF["bins"])
    refuse_leftovers(Path(outdir), [outputs.REPORT])
    with scratch(Path(outdir)) as work:
        files = as_fasta_files(bins, Path(assembly) if assembly else None, work)
        results = judge_files(files, work, model, database, threads, device)
    write_exports(results.bins, Path(outdir))
    results.write(Path(outdir))
    return results.bins
