"""Small tables that users bring to `explain`."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from xopen import xopen

from asmaudit.errors import AuditError
from asmaudit.inputs.bins import Bin, fasta_stem
from asmaudit.inputs.fasta import require_file


def read_groups(path: Path, bins: Iterable[Bin]) -> dict[str, str]:
    """Each bin's group, from a table of `bin` and `group`. A bin may be named with its file's suffix."""
    require_file(path)
    try:
        table = pd.read_csv(path, sep=None, engine="python", dtype=str, na_filter=False, encoding="utf-8-sig")
        rows = table.rename(columns=lambda name: name.strip().lower())[["bin", "group"]].fillna("").map(str.strip)
    except (ValueError, KeyError, csv.Error) as error:
        raise AuditError(f"{path}: must be UTF-8 text with the columns bin and group") from error
    rows = rows.assign(bin=[fasta_stem(Path(name)) for name in rows["bin"]]).query("group != ''").drop_duplicates()
    if len(torn := rows["bin"][rows["bin"].duplicated()]):
        raise AuditError(f"{path}: puts the bin '{torn.iloc[0]}' in two groups")
    groups = dict(zip(rows["bin"], rows["group"], strict=True))
    if ungrouped := [found.name for found in bins if found.name not in groups]:
        raise AuditError(f"{path}: gives no group for the bin '{ungrouped[0]}'")
    return groups


def read_ko_names(path: Path) -> dict[str, str]:
    """From lines of a KO, a tab and its name, as KEGG lists them."""
    require_file(path)
    with xopen(path, "rt", encoding="utf-8-sig", errors="replace", threads=0) as handle:
        names = dict(re.findall(r"^(?:ko:)?(K\d{5})\t([^\t\r\n]+)", handle.read(), re.MULTILINE))
    if not names:
        raise AuditError(f"{path}: has no line of a KO, a tab and a name")
    return names
