"""Writing files so that none looks finished before it is."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from asmaudit.errors import AuditError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        partial = Path(folder) / path.name
        yield partial
        os.replace(partial, path)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A temporary folder inside `parent`, because TMPDIR on clusters is often small or held in memory."""
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=parent) as folder:
        yield Path(folder).resolve()


def refuse_leftovers(outdir: Path, names: Iterable[str]) -> None:
    """Results that a run would not replace would pass for its own, and they are not ours to delete."""
    if leftovers := [name for name in names if (outdir / name).exists()]:
        raise AuditError(
            f"{outdir}: holds {', '.join(leftovers)}, which this run would not replace. Use another folder."
        )


def refuse_overwriting(inputs: Iterable[Path], outdir: Path, names: Iterable[str]) -> None:
    results = {(outdir / name).resolve() for name in names}
    for path in inputs:
        if path.resolve() in results:
            raise AuditError(f"{path}: would be overwritten. Use another --outdir.")
