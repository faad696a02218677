"""MultiQC's custom content. It puts text into the page as it is, so we escape it."""

from html import escape
from typing import Any

import pandas as pd

from asmaudit.report.columns import HEADERS

Section = dict[str, Any]

LABEL_SEPARATOR = " » "


def page_text(text: str) -> str:
    """MultiQC would take a name with a slash for a path, and keep only its end."""
    return escape(text).replace("/", "&#47;")


def _cell_text(text: str) -> str:
    """MultiQC would take a comma for a number's, and show a space."""
    return escape(text).replace(",", "&#44;")


def cells(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return {
        page_text(str(label)): {
            str(column): _cell_text(value) if isinstance(value, str) else value
            for column, value in row.items()
            if pd.notna(value)
        }
        for label, row in table.to_dict("index").items()
    }


def labelled(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    labels = [LABEL_SEPARATOR.join(name for name in row if name) for row in table[list(names)].itertuples(index=False)]
    return table.set_axis(labels)


def section(key: str, title: str, description: str, plot_type: str, data: Any, **pconfig: Any) -> Section:
    return {
        "id": f"asmaudit_{key}",
        "parent_id": "asmaudit",
        "parent_name": "asmaudit",
        "parent_description": "Reference-free checks of assemblies and bins. The figures are estimates from models.",
        "section_name": title,
        "description": description,
        "plot_type": plot_type,
        "pconfig": {"id": f"asmaudit_{key}_plot", "title": title, **pconfig},
        "data": data,
    }


def table_section(key: str, title: str, description: str, row_name: str, table: pd.DataFrame, columns: str) -> Section:
    """Columns that the table lacks, or has no value in, are left out."""
    shown = table.reindex(columns=columns.split()).dropna(axis=1, how="all")
    content = section(key, title, description, "table", cells(shown), col1_header=row_name, sort_rows=False)
    return content | {"headers": {column: HEADERS[column] for column in shown.columns}}
