"""`asmaudit evaluate`: each function measures one model on a split, through the code that users run."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit.audit import audit_bins
from asmaudit.bins.genes import in_calling_order
from asmaudit.contigs.model import load_contig_model
from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import n50, read_fasta, write_fasta
from asmaudit.models import DEFAULT, open_model
from asmaudit.score.model import load_score_model
from asmaudit.score.predict import consensus_qv
from asmaudit.tables import OK
from asmaudit.training.corpus import Corpus
from asmaudit.training.dataset import genomes_of, read_cases
from asmaudit.training.fit_score import SCORED_DESIGNS, scorable_cases
from asmaudit.training.metrics import (
    figures,
    figures_by_subset,
    interval_holds,
    mean_error,
    r_squared,
    write_evaluation,
)
from asmaudit.training.sealing import read_genomes
from asmaudit.training.simulated_bins import Part, draw_bin

BINS_PER_GENOME = 4


def refuse_seen_families(question: str, model: str | Path, genomes: pd.DataFrame, split: str) -> None:
    seen = read_genomes(open_model(question, model).folder)
    if split == "test" and (shared := sorted(set(seen["family"]) & set(genomes["family"]))):
        raise AuditError(f"the model was trained on {shared[0]}, so that family cannot test it")


def evaluate_score(
    dataset: Path,
    outdir: Path,
    model: str | Path = DEFAULT,
    contig_model: str | Path = DEFAULT,
    split: str = "test",
    threads: int = 1,
) -> pd.DataFrame:
    cases, loaded = read_cases(dataset, split, threads, SCORED_DESIGNS), load_score_model(model)
    for question, choice in (("score", model), ("contigs", contig_model)):
        refuse_seen_families(question, choice, genomes_of(cases), split)
    predictions = pd.DataFrame(
        {
            "sample": case.recipe.name,
            "assembler": case.assembler,
            "mapping": case.mapping,
            "subset": case.origin,
            "n50": n50(case.evidence.contigs["length"]),
            **loaded.estimate(observed)._asdict(),
            "qv": consensus_qv(case.evidence),
            **{f"true_{name}": value for name, value in truth.items()},
        }
        for case, observed, truth in scorable_cases(cases, load_contig_model(contig_model), threads)
    )
    measures = {
        f"{figure} {name}": measure(figure, f"true_{figure}")
        for figure in ("score", "accuracy")
        for name, measure in (("mean error", mean_error), ("R2", r_squared))
    }
    results = figures_by_subset(predictions, "sample", measures)
    # Alignment identities have two decimals, which cannot show a higher QV.
    with_errors = predictions[predictions["true_qv"].between(15, 40)]
    with_errors = with_errors.assign(subset=with_errors["subset"] + ", true QV 15-40")
    results += figures_by_subset(with_errors, "sample", {"qv mean error": mean_error("qv", "true_qv")})
    return write_evaluation(predictions, results, outdir)


def _contigs_of(part: Part, sequences: list[str]) -> list[str]:
    """A draft genome's own contig ends cut the part further."""
    joined, ends = "".join(sequences), np.cumsum([len(sequence) for sequence in sequences])
    contigs = []
    for start, end in zip(part.starts, part.ends, strict=True):
        cuts = [start, *ends[(start < ends) & (ends < end)], end]
        contigs += [joined[left:right] for left, right in pairwise(cuts)]
    return contigs


def _write_test_bins(corpus: Corpus, genomes: pd.DataFrame, folder: Path) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    sequences = [in_calling_order(contig for _, contig in read_fasta(corpus.path(genome))) for genome in genomes.index]
    lengths = np.array([sum(map(len, contigs)) for contigs in sequences])
    rows = []
    for number, (genome, family) in enumerate(genomes["family"].items()):
        for copy in range(BINS_PER_GENOME):
            simulated = draw_bin(number, lengths, np.arange(len(genomes)), rng)
            contigs = [contig for part in simulated.parts for contig in _contigs_of(part, sequences[part.genome])]
            name = f"{genome}.{copy}"
            write_fasta(((f"c{index}", contig) for index, contig in enumerate(contigs)), folder / f"{name}.fa")
            truth = {"true_completeness": simulated.completeness, "true_contamination": simulated.contamination}
            rows.append({"bin": name, "family": family, **truth})
    return pd.DataFrame(rows)


def evaluate_bins(
    corpus: Corpus,
    outdir: Path,
    model: str | Path = DEFAULT,
    split: str = "test",
    threads: int = 1,
    device: str = "auto",
    database: Path | None = None,
) -> pd.DataFrame:
    """Cut one genome of each genus into bins, write them as FASTA and audit them. Families count equally."""
    genomes = corpus.table[(corpus.table["split"] == split) & (corpus.table["kind"] == "genome")]
    genomes = genomes.sort_values("status", kind="stable").drop_duplicates(["family", "genus"])
    if genomes.empty:
        raise AuditError(f"the manifest has no isolate genome with DNA in the {split} split")
    refuse_seen_families("bins", model, genomes, split)
    with scratch(outdir) as work:
        truth = _write_test_bins(corpus, genomes, work / "bins")
        predictions = truth.merge(
            audit_bins([work / "bins"], work, model=model, database=database, threads=threads, device=device), on="bin"
        )
    measures = {}
    for name in ("completeness", "contamination"):
        measures[f"{name} mean error"] = mean_error(name, f"true_{name}", "weight")
        measures[f"{name} in its 90% interval"] = interval_holds(name, "weight")
    results = figures(
        "all", predictions, "family", {"share given a figure": lambda rows: (rows["status"] == OK).mean()}
    )
    judged = predictions[predictions["status"] == OK]
    is_usable = (judged["true_completeness"] >= 50) & (judged["true_contamination"] <= 10)
    for subset, rows in (("all", judged), ("50-100% complete, 0-10% contaminated", judged[is_usable])):
        weighted = rows.assign(weight=1 / rows.groupby("family")["family"].transform("size"))
        results += figures(subset, weighted, "family", measures)
    return write_evaluation(predictions, results, outdir)
