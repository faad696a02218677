"""Stored models. Each is a folder whose card.json says how it was made and holds its files' checksums."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asmaudit.errors import AuditError
from asmaudit.files import atomic

FORMAT_VERSION = 1
DEFAULT = "default"
RESMICO = "resmico"
DEEPCHECK = "deepcheck"
EVALDNA, EVALDNA_NO_N50 = "evaldna", "evaldna-no-n50"
PAPERS_MODELS = {"bins": (DEEPCHECK,), "score": (EVALDNA, EVALDNA_NO_N50)}
CARD = "card.json"


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    card: dict[str, Any]

    @property
    def identity(self) -> str:
        """A short checksum of the weights, for reports and provenance."""
        return hashlib.sha256(json.dumps(self.card["sha256"], sort_keys=True).encode()).hexdigest()[:12]


def checksum(path: Path) -> str:
    with path.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def open_model(question: str, choice: str | Path = DEFAULT) -> StoredModel:
    """The shipped model for `contigs`, `bins` or `score`, or the one in a folder that `asmaudit train` wrote."""
    shipped = {DEFAULT: question} | {name: name for name in PAPERS_MODELS.get(question, ())}
    folder = Path(__file__).parent / shipped[choice] if isinstance(choice, str) and choice in shipped else Path(choice)
    if not (folder / CARD).is_file():
        raise AuditError(
            f"{choice}: is no model. Give '{DEFAULT}', or a folder written by 'asmaudit train {question}'."
        )
    card = json.loads((folder / CARD).read_text())
    if card["format_version"] != FORMAT_VERSION:
        raise AuditError(
            f"{folder}: has model format {card['format_version']}, and this asmaudit reads {FORMAT_VERSION}"
        )
    if card["question"] != question:
        raise AuditError(f"{folder}: is a model for {card['question']}, not for {question}")
    for name, expected in card["sha256"].items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise AuditError(f"{folder / name}: is missing or damaged (its checksum is not the one in {CARD})")
    return StoredModel(folder, card)


def is_evaldna(choice: str | Path) -> bool:
    return bool(open_model("score", choice).card.get("method") == EVALDNA)


def _write_card(folder: Path, card: dict[str, Any]) -> None:
    with atomic(folder / CARD) as partial:
        partial.write_text(json.dumps(card, indent=1) + "\n")


def seal_model(folder: Path, question: str, description: dict[str, Any]) -> None:
    """Write the card for the files now in `folder`."""
    checksums = {path.name: checksum(path) for path in sorted(folder.iterdir())}
    _write_card(folder, {"format_version": FORMAT_VERSION, "question": question, **description, "sha256": checksums})


def record_figures(model: StoredModel, split: str, figures: Sequence[Mapping[Any, Any]]) -> None:
    _write_card(model.folder, model.card | {f"{split}_figures": figures})
