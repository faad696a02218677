"""Finding bins among files, folders and list files, and naming them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from asmaudit.errors import AuditError
from asmaudit.inputs.fasta import require_file

_FASTA_SUFFIX = re.compile(r"\.(fa|fna|fasta|fas|fsa|faa)(\.(gz|bgz|bz2|xz))?$", re.IGNORECASE)
LIST_SUFFIXES = (".txt", ".list", ".lst")


class Bin(NamedTuple):
    path: Path
    binner: str = ""

    @property
    def name(self) -> str:
        return fasta_stem(self.path)


def fasta_stem(path: Path) -> str:
    return _FASTA_SUFFIX.sub("", path.name)


def is_fasta_name(name: str) -> bool:
    # macOS leaves a hidden "._" twin beside each file that it copies.
    return bool(_FASTA_SUFFIX.search(name)) and not name.startswith(".")


def bin_files(path: Path) -> list[Path]:
    """A file itself, or those of a folder's entries that are bins."""
    if not path.is_dir():
        require_file(path)
        return [path]
    names = sorted(entry.name for entry in path.iterdir())
    if found := [path / name for name in names if is_fasta_name(name)]:
        return found
    seen = f"it holds {', '.join(names[:3])}{', ...' if len(names) > 3 else ''}" if names else "it is empty"
    raise AuditError(f"{path}: holds no FASTA file (.fa, .fna, .fasta, .fas, .fsa, compressed or not); {seen}")


def _expand(path: Path) -> list[Path]:
    if path.suffix.lower() not in LIST_SUFFIXES or not path.is_file():
        return bin_files(path)
    try:
        lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError as error:
        raise AuditError(f"{path}: is not UTF-8 text") from error
    if not lines or lines[0].startswith(">"):
        raise AuditError(f"{path}: should list FASTA files, one a line. If it is FASTA, give it a FASTA suffix.")
    return [path.parent / line for line in lines]


def check_bins(bins: Iterable[Bin]) -> list[Bin]:
    """The bins in the order of the results, each once. Two files may not share a binner and a name."""
    unique: dict[tuple[str, str], Bin] = {}
    for found in bins:
        require_file(found.path)
        first = unique.setdefault((found.binner, found.name), found)
        if not first.path.samefile(found.path):
            raise AuditError(
                f"{first.path} and {found.path} would both be bin '{found.name}'. Rename one, or tell them apart "
                "with the sample sheet's binner column."
            )
    return [unique[key] for key in sorted(unique)]


def find_bins(paths: Iterable[Path]) -> list[Bin]:
    """Relative paths in a list file are taken from the list's own folder."""
    return check_bins(Bin(file) for path in paths for file in _expand(path))
