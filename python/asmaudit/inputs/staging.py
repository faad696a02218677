"""Checking a sample sheet inside a pipeline task, which sees only the files that Nextflow staged for it.

`named_paths` tells the pipeline what to look for. `plan_run` checks what was found, and speaks of each file by
the place where the user has it.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.inputs.bins import check_bins
from asmaudit.inputs.samplesheet import FILE_COLUMNS, check_sheet, read_rows, sample_id


class Place(TypedDict):
    """Where a cell points. `entries` is None unless that is a folder."""

    uri: str
    entries: list[str] | None


class Inventory(TypedDict):
    """`places` is by cell text, and `staged` gives the task's own path for each URI that exists."""

    places: dict[str, Place]
    staged: dict[str, str]


def named_paths(sheet: Path) -> list[str]:
    """An unreadable sheet names nothing: `plan_run` says why."""
    with suppress(AuditError):
        return sorted({row.cells[column] for row in read_rows(sheet)[0] for column in FILE_COLUMNS} - {""})
    return []


class Mirror:
    """Links to the staged files, arranged as the user's own are."""

    def __init__(self, inventory: Inventory, folder: Path) -> None:
        self._inventory = inventory
        self._uris = sorted({place["uri"] for place in inventory["places"].values()})
        self._links = {uri: folder / str(number) / Path(uri).name for number, uri in enumerate(self._uris)}
        self._link_pattern = re.compile(re.escape(str(folder)) + r"/(\d+)/")
        for uri, entries in {place["uri"]: place["entries"] for place in inventory["places"].values()}.items():
            self._links[uri].parent.mkdir(parents=True)
            if entries is None:
                self._link(uri, self._links[uri])
                continue
            self._links[uri].mkdir()
            for entry in entries:
                self._link(f"{uri}/{entry}", self._links[uri] / entry)

    def _link(self, uri: str, link: Path) -> None:
        # What was not found becomes a link to nowhere, and is reported like any other missing file.
        link.symlink_to(Path(self._inventory["staged"].get(uri, "missing")).absolute())

    def locate(self, cell: str) -> Path:
        return self._links[self._inventory["places"][cell]["uri"]]

    def reveal(self, text: str | Path) -> str:
        """Put the user's own places where `text` has our links."""
        return self._link_pattern.sub(lambda match: self._uris[int(match[1])].rpartition("/")[0] + "/", str(text))


def plan_run(sheet: Path, inventory: Inventory, work: Path) -> dict[str, Any]:
    """The `faults` and the `samples`, in plain types for JSON. `work` is an empty folder."""
    mirror = Mirror(inventory, work)
    samples, faults = check_sheet(sheet, mirror.locate)
    faults = [mirror.reveal(fault) for fault in faults]
    plans = [
        {
            "id": sample_id(sample.name),
            "name": sample.name,
            "compare": sample.compare,
            "assembly": sample.assembly and mirror.reveal(sample.assembly),
            "runs": [list(map(mirror.reveal, run)) for run in sample.runs],
            "long_runs": [[mirror.reveal(path), platform] for path, platform in sample.long_runs.items()],
            "bams": list(map(mirror.reveal, sample.bams)),
            "coverage_bams": list(map(mirror.reveal, sample.coverage_bams)),
            "bins": [
                {**found._asdict(), "path": mirror.reveal(found.path), "name": found.path.name}
                for found in check_bins(sample.bins)
            ]
            if not faults
            else [],
            "bases": sample.bases,
            "results": sample.results,
        }
        for sample in samples
    ]
    return {
        "faults": faults,
        "samples": plans,
        "result_names": outputs.SAMPLE_RESULTS,
        "evaldna_results": outputs.EVALDNA_RESULTS,
    }
