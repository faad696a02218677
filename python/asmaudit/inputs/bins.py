"""Finding bins among files, folders, list files and tables, and naming them."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from asmaudit.errors import AuditError
from asmaudit.inputs.binning import read_binning, text_lines, write_binned
from asmaudit.inputs.fasta import require_file

_FASTA_SUFFIX = re.compile(r"\.(fa|fna|fasta|fas|fsa|faa)(\.(gz|bgz|bz2|xz))?$", re.IGNORECASE)
_TEXT_SUFFIXES = (".txt", ".list", ".lst", ".tsv", ".tab", ".binning", ".contig2bin", ".scaffolds2bin")


class Bin(NamedTuple):
    """`part` is the bin's name within `path`, if that is a binning table."""

    path: Path
    binner: str = ""
    part: str = ""

    @property
    def name(self) -> str:
        return self.part or fasta_stem(self.path)

    @property
    def file_name(self) -> str:
        return f"{self.part}.fa" if self.part else self.path.name

    @property
    def key(self) -> tuple[str, str]:
        """Its binner and name as they stand in the tables."""
        return self.binner or "NA", self.name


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


def bins_in(path: Path, binner: str, locate: Callable[[str], Path]) -> list[Bin]:
    """From a FASTA file, a folder, a binning table or a list file, for whose lines `locate` gives the paths."""
    if path.suffix.lower() not in _TEXT_SUFFIXES or not path.is_file():
        return [Bin(file, binner) for file in bin_files(path)]
    lines = text_lines(path)
    if not lines or lines[0].startswith(">"):
        raise AuditError(f"{path}: should list FASTA files, one a line. If it is FASTA, give it a FASTA suffix.")
    if any("\t" in line for line in lines):
        return [Bin(path, binner, part) for part in read_binning(path)]
    return [Bin(locate(line), binner) for line in lines]


def check_bins(bins: Iterable[Bin]) -> list[Bin]:
    """The bins in the order of the results, each once. Two files may not share a binner and a name."""
    unique: dict[tuple[str, str], Bin] = {}
    for found in bins:
        require_file(found.path)
        first = unique.setdefault((found.binner, found.name), found)
        if not first.path.samefile(found.path):
            raise AuditError(
                f"{first.path} and {found.path} would both be bin '{found.name}'. Rename one, or tell them apart "
                "by folder or with the sample sheet's binner column."
            )
    return [unique[key] for key in sorted(unique)]


def find_bins(paths: Iterable[Path]) -> list[Bin]:
    """Several folders, lists or tables are taken for several binners' work, and their paths name the binners."""
    found = {path: bins_in(path, "", path.parent.joinpath) for path in paths}
    sets = {path: os.path.abspath(path) for path, own in found.items() if own[0].part or own[0].path != path}
    places = set(sets.values())
    binners = {
        path: os.path.relpath(place, os.path.commonpath(places)) for path, place in sets.items() if len(places) > 1
    }
    return check_bins(one._replace(binner=binners.get(path, "")) for path, own in found.items() for one in own)


def as_fasta_files(bins: list[Bin], assembly: Path | None, work: Path) -> list[Bin]:
    """The same bins, with those of binning tables cut out of the assembly into `work`."""
    tables = {path: read_binning(path) for path in {one.path for one in bins if one.part}}
    if not tables:
        return bins
    if assembly is None:
        raise AuditError(f"{min(tables)}: names contigs, so the assembly that holds them is needed too")
    files = [one._replace(path=work / f"binned{number}.fa") if one.part else one for number, one in enumerate(bins)]
    targets: dict[str, list[Path]] = {}
    for one, file in zip(bins, files, strict=True):
        for contig in dict.fromkeys(tables[one.path][one.part]) if one.part else []:
            targets.setdefault(contig, []).append(file.path)
    write_binned(assembly, targets)
    return files
