"""The Python interface: a function for each of `asmaudit contigs`, `score`, `bins` and `evidence`.

Each writes its tables into `outdir` and returns the main one. Heavy libraries load only when they are needed.
"""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from asmaudit import outputs
from asmaudit.files import scratch
from asmaudit.inputs.bins import fasta_stem, find_bins
from asmaudit.models import DEFAULT, open_model
from asmaudit.programs import require
from asmaudit.tables import write_table

if TYPE_CHECKING:
    from asmaudit.contigs.predict import ContigResults

PathName = str | PathLike[str]


def as_paths(names: PathName | Iterable[PathName]) -> list[Path]:
    return [Path(names)] if isinstance(names, str | PathLike) else [Path(name) for name in names]


def audit_contigs(
    fasta: PathName,
    bams: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    model: str | Path = DEFAULT,
    threads: int = 1,
) -> pd.DataFrame:
    """Write contigs.tsv and breakpoints.bed, from alignments of the reads that built the assembly."""
    from asmaudit.contigs.model import load_contig_model
    from asmaudit.contigs.predict import predict_contigs
    from asmaudit.evidence.scan import gather_evidence

    loaded = load_contig_model(model)
    with scratch(Path(outdir)) as work:
        evidence = gather_evidence(Path(fasta), as_paths(bams), work / outputs.EVIDENCE, threads)
        results = predict_contigs(evidence, loaded, threads)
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
    """The contig results and the assembly's row, from one pass over the alignments."""
    from asmaudit.contigs.model import load_contig_model
    from asmaudit.contigs.predict import predict_contigs
    from asmaudit.evidence.scan import gather_evidence
    from asmaudit.score.model import load_score_model
    from asmaudit.score.predict import predict_score

    finder, scorer = load_contig_model(contig_model), load_score_model(score_model)
    evidence = gather_evidence(fasta, bams, work / outputs.EVIDENCE, threads)
    contigs = predict_contigs(evidence, finder, threads)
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


def audit_bins(
    paths: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    model: str | Path = DEFAULT,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write bins.tsv, from FASTA files, folders of them, or list files."""
    bins, stored = find_bins(as_paths(paths)), open_model("bins", model)
    require("diamond")

    from asmaudit.bins.model import choose_device
    from asmaudit.bins.predict import predict_bins
    from asmaudit.bins.proteins import write_proteins
    from asmaudit.bins.search import DATABASE, search_proteins

    target = choose_device(device, threads)
    with scratch(Path(outdir)) as work:
        statistics = write_proteins(bins, work / "proteins.faa", threads)
        search_proteins(work / "proteins.faa", stored.folder / DATABASE, work / "hits.tsv", threads)
        table = predict_bins(statistics, work / "hits.tsv", stored, target)
    write_table(table, Path(outdir) / outputs.BINS)
    return table
