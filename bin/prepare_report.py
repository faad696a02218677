#!/usr/bin/env python3
"""Write the run-wide tables here, and MultiQC's input into a new folder.

In `results`, each file's name begins with the id that `plan` gives its sample, and a dot.
"""

import json
from pathlib import Path

from asmaudit.cli.runner import run_step
from asmaudit.models import DEFAULT


def main(
    plan: Path,
    results: Path,
    versions: Path,
    content: Path,
    contig_model: str = DEFAULT,
    bin_model: str = DEFAULT,
    score_model: str = DEFAULT,
) -> None:
    from asmaudit.report.content import write_content
    from asmaudit.report.results import SampleFiles, gather_results
    from asmaudit.report.versions import model_versions, recorded_versions

    samples = [
        SampleFiles(
            sample["name"],
            sample["compare"],
            f"{results}/{sample['id']}.",
            [results / f"{sample['id']}.run{run + 1}.log" for run in range(len(sample["runs"] + sample["long_runs"]))],
            sample["results"],
        )
        for sample in json.loads(plan.read_bytes())["samples"]
    ]
    gathered = gather_results(samples)
    gathered.write(Path())
    choices = {"contigs": contig_model, "score": score_model} if len(gathered.assemblies) else {}
    choices |= {"bins": bin_model} if len(gathered.bins) else {}
    used = model_versions(choices)
    write_content(samples, gathered, recorded_versions(versions.glob("*")) | used, content)


if __name__ == "__main__":
    run_step(main)
