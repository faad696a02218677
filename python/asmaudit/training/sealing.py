"""Writing a new model's folder, with its card and the genomes used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.models import seal_model
from asmaudit.tables import write_table


@contextmanager
def new_model(outdir: Path) -> Iterator[Path]:
    if outdir.exists() and any(outdir.iterdir()):
        raise AuditError(f"{outdir}: is not empty, and a model needs a folder of its own")
    with atomic(outdir) as folder:
        folder.mkdir()
        yield folder


def seal(
    folder: Path, question: str, genomes: pd.DataFrame, command: str, data: dict[str, Any], **more: Any
) -> pd.DataFrame:
    write_table(genomes.sort_index().reset_index(), folder / "genomes.tsv")
    used = genomes.groupby("split").agg(genomes=("family", "size"), families=("family", "nunique"))
    description = {
        **more,
        "command": f"asmaudit train {question} {command} --outdir MODEL",
        "data": data | used.to_dict("index"),
        "split": "By family. No test family was trained on, tuned on or refitted on. genomes.tsv lists those used.",
    }
    seal_model(folder, question, description)
    return used.reset_index()


def read_genomes(folder: Path) -> pd.DataFrame:
    """The manifest rows of the genomes behind a sample or a model."""
    return pd.read_csv(folder / "genomes.tsv", sep="\t", dtype=str, keep_default_na=False).set_index("id")


def with_genomes_of(start: Path, genomes: pd.DataFrame) -> pd.DataFrame:
    """A fine-tuned model has also seen the genomes of the model in `start`."""
    earlier = read_genomes(start)
    return pd.concat([genomes, earlier[~earlier.index.isin(genomes.index)]])
