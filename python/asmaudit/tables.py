"""The form that all result tables share: tabs, one header line, NA for missing."""

import csv
from pathlib import Path

import pandas as pd

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.files import atomic

OK = "ok"
FALSE_CIRCLE = "false_circle"
BED_COLUMNS = ["contig", "start", "end", "kind", "score"]
# These hold users' names, where "NA" and "007" are names like any other.
NAME_COLUMNS = (
    "sample",
    "compare",
    "contig",
    "bin",
    "binner",
    "file",
    "reference",
    "piece",
    "group",
    "assembly_contig",
    "checksum",
    "reasons",
)
# A spreadsheet would run such a name as a formula, so it gets an apostrophe. Those that have one get another.
_FORMULA = r"('*[=+@-])"


def _with_names_replaced(table: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    names = table.columns.intersection(list(NAME_COLUMNS))
    return table.assign(
        **{name: table[name].astype("str").str.replace(pattern, replacement, regex=True) for name in names}
    )


def write_table(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as partial:
        guarded = _with_names_replaced(table, f"^{_FORMULA}", r"'\1")
        guarded.to_csv(partial, sep="\t", index=False, na_rep="NA", lineterminator="\n")


def write_bed(breakpoints: pd.DataFrame, path: Path) -> None:
    with atomic(path) as partial:
        breakpoints[BED_COLUMNS].to_csv(partial, sep="\t", index=False, header=False, quoting=csv.QUOTE_NONE)


def write_bedgraph(table: pd.DataFrame, column: str, path: Path) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8") as handle:
        handle.write(f"track type=bedGraph name={column}\n")
        table[["contig", "start", "end", column]].to_csv(
            handle, sep="\t", index=False, header=False, quoting=csv.QUOTE_NONE
        )


def read_bedgraph(path: Path, column: str) -> pd.DataFrame:
    types = {"contig": str, "start": int, "end": int, column: int}
    return pd.read_csv(
        path, sep="\t", names=list(types), dtype=types, skiprows=1, na_filter=False, quoting=csv.QUOTE_NONE
    )


def read_bed(path: Path) -> pd.DataFrame:
    types = {"contig": str, "start": int, "end": int, "kind": str, "score": int}
    try:
        return pd.read_csv(path, sep="\t", names=BED_COLUMNS, dtype=types, na_filter=False, quoting=csv.QUOTE_NONE)
    except ValueError as error:
        raise AuditError(f"{path}: must have the tab-separated columns {', '.join(BED_COLUMNS)}") from error


def read_table(path: Path) -> pd.DataFrame:
    columns = pd.read_csv(path, sep="\t", nrows=0).columns
    table = pd.read_csv(
        path,
        sep="\t",
        dtype={column: str for column in columns if column in NAME_COLUMNS},
        keep_default_na=False,
        na_values={column: ["NA"] for column in columns if column not in NAME_COLUMNS},
    )
    return _with_names_replaced(table, f"^'{_FORMULA}", r"\1")


def read_contigs(results: Path) -> pd.DataFrame:
    """contigs.tsv from a folder that a user names."""
    path = results / outputs.CONTIGS
    if not path.is_file():
        raise AuditError(f"{results}: has no {outputs.CONTIGS}. Give the --outdir of 'asmaudit contigs' or 'run'.")
    try:
        table = read_table(path)[["contig", "length", "probability", "flagged", "status"]]
        return table.astype({"length": int, "probability": float, "flagged": "boolean"})
    except (KeyError, ValueError, TypeError) as error:
        raise AuditError(f"{path}: is not a table of contigs as asmaudit writes it") from error
