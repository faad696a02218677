"""The Python interface: a function for each of `asmaudit contigs`, `score`, `bins` and `evidence`.

Each writes its tables into `outdir` and returns the main one. Heavy libraries load only when they are needed.
"""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from asmaudit import outputs
from asmaudit.contigs.choice import breakpoint_model, is_resmico
from asmaudit.files import scratch
from asmaudit.inputs.bins import Bin, fasta_stem, find_bins
from asmaudit.models import DEFAULT, StoredModel, open_model
from asmaudit.programs import require
from asmaudit.tables import write_table

if TYPE_CHECKING:
    from asmaudit.bins.search import Searched
    from asmaudit.contigs.resmico.predict import Scored
    from asmaudit.contigs.results import ContigResults
    from asmaudit.evidence.store import Evidence

PathName = str | PathLike[str]


def as_paths(names: PathName | Iterable[PathName]) -> list[Path]:
    return [Path(names)] if isinstance(names, str | PathLike) else [Path(name) for name in names]


def run_resmico(fasta: Path, bams: list[Path], work: Path, model: str | Path, threads: int, device: str) -> Scored:
    from asmaudit.contigs.resmico.model import load_resmico
    from asmaudit.contigs.resmico.predict import score_contigs
    from asmaudit.devices import choose_device
    from asmaudit.evidence.sample import open_sample

    loaded, target = load_resmico(model), choose_device(device, threads=1)
    with open_sample(fasta, bams, work, threads) as sample:
        return score_contigs(sample, loaded, target, threads)


def _find_breakpoints(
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
    with scratch(Path(outdir)) as work:
        inputs = (Path(fasta), as_paths(bams), work, model, threads)
        results = run_resmico(*inputs, device).results if uses_resmico else _find_breakpoints(*inputs)[1]
    results.write(Path(outdir))
    return results.contigs


def audit_reads(
    fasta: Path,
    bams: list[Path],
    work: Path,
    sample: str,
    contig_model: str | Path,
    score_model: str | Path,
    threads: int,
) -> tuple[ContigResults, pd.DataFrame]:
    """The breakpoint model's results and the assembly's row, from one pass over the alignments."""
    from asmaudit.score.model import load_score_model
    from asmaudit.score.predict import predict_score

    scorer = load_score_model(score_model)
    evidence, contigs = _find_breakpoints(fasta, bams, work, breakpoint_model(contig_model), threads)
    return contigs, predict_score(evidence, contigs.breakpoints, scorer, sample)


def audit_score(
    fasta: PathName,
    bams: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    sample: str | None = None,
    model: str | Path = DEFAULT,
    contig_model: str | Path = DEFAULT,
    threads: int = 1,
) -> pd.DataFrame:
    """Write assembly.tsv. The sample is named after the FASTA unless `sample` is given."""
    name = sample or fasta_stem(Path(fasta))
    with scratch(Path(outdir)) as work:
        _, table = audit_reads(Path(fasta), as_paths(bams), work, name, contig_model, model, threads)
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

    require("diamond")
    search, proteins, contents, hits = search_for(stored, database), work / "p.faa", work / "c.npz", work / "hits.tsv"
    statistics = write_proteins(bins, proteins, contents, threads)
    search_proteins(proteins, search, hits, threads)
    return Searched(statistics, contents, hits)


def audit_bins(
    paths: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    model: str | Path = DEFAULT,
    database: PathName | None = None,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write bins.tsv, from FASTA files, folders of them, or list files. `database` is for a DeepCheck model."""
    bins, stored = find_bins(as_paths(paths)), open_model("bins", model)

    from asmaudit.bins.predict import predict_bins
    from asmaudit.devices import choose_device

    target = choose_device(device, threads)
    with scratch(Path(outdir)) as work:
        table = predict_bins(search_bins(bins, work, stored, database, threads), stored, target)
    write_table(table, Path(outdir) / outputs.BINS)
    return table
