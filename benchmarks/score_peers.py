#!/usr/bin/env python3
"""The score beside EvalDNA and REAPR, and our account of REAPR beside the program."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from speed import measure_cost

from asmaudit.cli.runner import new_app, run_app
from asmaudit.evidence.sample import open_sample
from asmaudit.score.evaldna.metrics import RECORD_COLUMNS, assembly_metrics
from asmaudit.score.evaldna.model import load_evaldna
from asmaudit.score.evaldna.predict import measure
from asmaudit.score.evaldna.records import ERROR_TYPES
from asmaudit.tables import read_table
from asmaudit.training.dataset import ASSEMBLY
from asmaudit.training.evaluate import in_true_order, rival_pairs
from asmaudit.training.fit_evaldna import fit_evaldna

app = new_app(__doc__)


def _with_metrics(dataset: Path, predictions: Path) -> pd.DataFrame:
    rows, metrics = read_table(predictions), []
    for sample, assembler, mapping in rows[["sample", "assembler", "mapping"]].to_numpy():
        folder = dataset / sample / assembler
        with open_sample(folder / ASSEMBLY, [folder / f"{mapping}.bam"], folder, 1) as opened:
            metrics.append(assembly_metrics(measure(opened, folder, 1, uses_reapr=False).tallies))
    joined = rows.join(pd.concat(metrics, ignore_index=True))
    return joined[joined["error_free_bases"].notna()]


@app.command()
def forest(dataset: Path, train: Path, test: Path) -> None:
    """TRAIN and TEST are predictions.tsv from 'asmaudit evaluate score'. EvalDNA's forest is refitted on the first."""
    metrics, known, rows = (
        list(load_evaldna("evaldna").settings["ranges"]),
        *(_with_metrics(dataset, one) for one in (train, test)),
    )
    for name in ("score", "accuracy"):
        rows[f"forest_{name}"] = fit_evaldna(known[metrics], known[f"true_{name}"]).judge(rows)["evaldna_raw"]
        ours, theirs = (np.sqrt(((rows[one] - rows[f"true_{name}"]) ** 2).mean()) for one in (name, f"forest_{name}"))
        print(f"{name}: RMSE {ours:.2f}, and the forest's {theirs:.2f}, on {len(rows)} assemblies")
    pairs = rival_pairs(rows)
    for column in ("score", "n50", "forest_score", "error_free_bases"):
        print(f"{column}: {in_true_order(column)(pairs):.1%} of {len(pairs)} pairs in the true order")


@app.command()
def reapr(fasta: Path, bam: Path, repeats: int = 3) -> None:
    """Agreement and CPU seconds on one input. REAPR runs once, and the rest --repeats times."""
    with tempfile.TemporaryDirectory() as name:
        work, records, costs = Path(name), {}, {}
        for route, options in {"reapr": "--model evaldna --reapr", "ours": "--model evaldna", "score": ""}.items():
            inputs = [str(path.absolute()) for path in (fasta, bam)]
            words = ["asmaudit", "score", *inputs, *f"--outdir {route} --threads 1 {options}".split()]
            costs[route] = np.median([measure_cost(words, work)[1] for _ in range(1 if route == "reapr" else repeats)])
        for route in ("reapr", "ours"):
            gff = pd.read_csv(work / route / "errors.gff", sep="\t", skiprows=1, names=range(9))
            records[route] = gff[[0, 2, 3, 4]].set_axis(RECORD_COLUMNS, axis=1).drop_duplicates()
            row = read_table(work / route / "assembly.tsv").iloc[0]
            print(f"{route}: {len(gff)} records, {row['error_free_bases']}% error-free, {costs[route]:.1f} CPU s")
    both = records["reapr"].merge(records["ours"], "outer", indicator="found_by")
    print(pd.crosstab(both["type"].isin(ERROR_TYPES).rename("is an error"), both["found_by"]).to_string())
    print(f"the default score: {costs['score']:.1f} CPU s for {row['length']} bases")


if __name__ == "__main__":
    run_app(app)
