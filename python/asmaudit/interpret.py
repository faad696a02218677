"""`asmaudit explain` and `asmaudit embed`: what a model makes of an assembly or of bins."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.audit import PathName, as_paths, run_resmico, search_bins
from asmaudit.contigs.choice import is_resmico
from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.annotations import read_groups, read_ko_names
from asmaudit.inputs.bins import find_bins
from asmaudit.models import DEFAULT, RESMICO, open_model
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


def explain_bins(
    paths: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    groups: PathName | None = None,
    names: PathName | None = None,
    model: str | Path = DEFAULT,
    database: PathName | None = None,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write bin_features.tsv, which is returned, group_features.tsv and bin_genes.tsv.

    `groups` is a table of `bin` and `group`. Without it, all bins are one group. `names` is KEGG's list of KOs.
    """
    stored, bins = open_model("bins", model), find_bins(as_paths(paths))
    if len({found.name for found in bins}) < len(bins) or any(found.part for found in bins):
        raise AuditError("explain takes FASTA files with different names: give one binner's bins at a time")
    group_of = read_groups(Path(groups), bins) if groups else {found.name: "all" for found in bins}
    gene_names = read_ko_names(Path(names)) if names else {}

    from asmaudit.bins.explain import explain, sum_over_groups
    from asmaudit.devices import choose_device

    target = choose_device(device, threads)
    with scratch(Path(outdir)) as work:
        searched = search_bins(bins, work, stored, database, threads)
        features, genes = explain(searched, stored, gene_names, target)
    write_table(genes, Path(outdir) / outputs.BIN_GENES)
    write_table(sum_over_groups(features, group_of), Path(outdir) / outputs.GROUP_FEATURES)
    write_table(features, Path(outdir) / outputs.BIN_FEATURES)
    return features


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
