"""What a contig model's name stands for. Light to import, so that a wrong name is refused before any work."""

from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.models import DEFAULT, RESMICO, checksum, open_model


def keras_file(choice: str | Path) -> Path | None:
    """ResMiCo's weights in their published form, if `choice` names those."""
    if choice != RESMICO:
        return Path(choice) if choice != DEFAULT and Path(choice).is_file() else None
    try:
        return Path(str(distribution(RESMICO).locate_file("resmico/model/resmico.h5")))
    except PackageNotFoundError:
        raise AuditError(
            "ResMiCo's weights are not installed. Run 'pip install --no-deps resmico==1.2.2', "
            f"or give the path of its resmico.h5 in place of '{RESMICO}'."
        ) from None


def is_resmico(choice: str | Path) -> bool:
    return bool(keras_file(choice)) or open_model("contigs", choice).card.get("method") == RESMICO


def breakpoint_model(choice: str | Path) -> str | Path:
    """The model whose breakpoints the score uses. ResMiCo locates none."""
    return DEFAULT if is_resmico(choice) else choice


def contig_model_identity(choice: str | Path) -> str:
    if path := keras_file(choice):
        return f"ResMiCo {checksum(path)[:12]}"
    return open_model("contigs", choice).identity
