"""`asmaudit explain` and `asmaudit embed`: what a contig model makes of one assembly."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.audit import PathName, as_paths, run_resmico
from asmaudit.contigs.choice import is_resmico
from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.models import DEFAULT, RESMICO
from asmaudit.tables import OK, write_table


def _tree_importance(
    fasta: Path, bams: list[Path], work: Path, model: str | Path, count: int, threads: int
) -> pd.Series:
    from asmaudit.contigs.model import load_contig_model, read_layout
    from asmaudit.evidence.scan import gather_evidence

    scorers = load_contig_model(model).scorers
    evidence = gather_evidence(fasta, bams, work / outputs.EVIDENCE, threads)
    if fault := evidence.summary.unsupported or ("" if evidence.batches else "no place looks amiss"):
        raise AuditError(f"{fasta}: there is nothing to explain, because {fault}")
    return scorers[read_layout(evidence)].importance(evidence, count)


def _network_importance(
    fasta: Path, bams: list[Path], work: Path, model: str | Path, count: int, threads: int, device: str
) -> pd.Series:
    from asmaudit.contigs.resmico.explain import shap_importance
    from asmaudit.contigs.resmico.model import load_resmico
    from asmaudit.devices import choose_device
    from asmaudit.evidence.sample import open_sample

    loaded, target = load_resmico(model), choose_device(device, threads)
    with open_sample(fasta, bams, work, threads) as sample:
        return shap_importance(sample, loaded, count, target, threads)


def explain_model(
    fasta: PathName,
    bams: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    model: str | Path = DEFAULT,
    windows: int = 200,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write features.tsv: the model's features, ranked by their mean absolute SHAP value over `windows` places."""
    with scratch(Path(outdir)) as work:
        inputs = (Path(fasta), as_paths(bams), work, model, windows, threads)
        importance = _network_importance(*inputs, device) if is_resmico(model) else _tree_importance(*inputs)
    table = importance.sort_values(ascending=False, kind="stable").rename_axis("feature").reset_index(name="importance")
    table = table.assign(share=100 * table["importance"] / table["importance"].sum()).round(4)
    write_table(table, Path(outdir) / outputs.FEATURES)
    return table


def embed_contigs(
    fasta: PathName,
    bams: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    model: str | Path = RESMICO,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write embeddings.tsv, with each contig's place in the network's pooled layer and on a UMAP, and umap.png."""
    if not is_resmico(model):
        raise AuditError(f"{model}: has no embeddings, which only a ResMiCo model gives")
    scored = run_resmico(Path(fasta), as_paths(bams), Path(outdir), model, threads, device)

    from asmaudit.report.embedding import FEWEST_CONTIGS, plot_embedding, project

    contigs = scored.results.contigs
    is_judged = (contigs["status"] == OK).to_numpy()
    if is_judged.sum() < FEWEST_CONTIGS:
        raise AuditError(f"{fasta}: a UMAP needs {FEWEST_CONTIGS} judged contigs, and this has {is_judged.sum()}")
    places = np.full((len(contigs), 2), np.nan)
    places[is_judged] = project(scored.embeddings[is_judged])
    columns = ["umap_1", "umap_2", *(f"embedding_{number + 1}" for number in range(scored.embeddings.shape[1]))]
    table = contigs.join(pd.DataFrame(np.hstack([places, scored.embeddings]), columns=columns).round(4))
    plot_embedding(table[is_judged], Path(outdir) / outputs.UMAP)
    write_table(table, Path(outdir) / outputs.EMBEDDINGS)
    return table
