"""The folder that MultiQC is pointed at: our sections, the mappers' logs, versions, and the configuration."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from html import escape
from itertools import count, takewhile
from pathlib import Path

from asmaudit import outputs
from asmaudit.programs import run_piped
from asmaudit.report.layout import LABEL_SEPARATOR, page_text
from asmaudit.report.results import RunResults, SampleFiles
from asmaudit.report.sections import build_sections

CONFIG = "multiqc_config.yaml"
SAMTOOLS_EXTRAS = ("error_rate", "non_primary_alignments", "reads_mapped", "reads_MQ0_percent", "insert_size_average")
SETTINGS = {
    "run_modules": ["custom_content", "bowtie2", "samtools"],
    "subtitle": "asmaudit",
    "intro_text": False,
    "show_analysis_paths": False,
    # Cleaning cuts names at ".fa", ".contigs" and many more, and silently merges those that then agree.
    "fn_clean_sample_names": False,
    "sample_names_replace_exact": True,
    # The report opens offline, and making it contacts no one.
    "no_version_check": True,
    "no_ai": True,
    # Past this, MultiQC draws a table as a violin plot.
    "max_table_rows": 2000,
    # Past either of these, a plot waits for a click. Ours are kept small enough not to need that.
    "plots_defer_loading_numseries": 2000,
    "num_datasets_plot_limit": 2000,
    # These would crowd ours out of General Statistics.
    "table_columns_visible": {"Samtools: stats": dict.fromkeys(SAMTOOLS_EXTRAS, False)},
    # Static plots need a browser engine, which compute nodes lack.
    "plots_force_interactive": True,
}


def write_content(
    samples: Sequence[SampleFiles], results: RunResults, versions: Mapping[str, str], folder: Path
) -> None:
    folder.mkdir()
    sections = build_sections(results, samples)
    for section in sections:
        (folder / f"{section['id']}_mqc.json").write_text(json.dumps(section))
    log_names: dict[str, str] = {}
    for sample in samples:
        stats = takewhile(Path.exists, (sample.path(f"{outputs.STATS}{number}.txt") for number in count(1)))
        for logs in ([log for log in sample.mapping_logs if log.exists()], list(stats)):
            for run, log in enumerate(logs, 1):
                # MultiQC names a log after its file. No escaped name holds a bare "&", so none is renamed by mistake.
                stand_in = f"log&{len(log_names)}"
                shutil.copyfile(log, folder / stand_in)
                suffix = f"{LABEL_SEPARATOR}run {run}" if len(logs) > 1 else ""
                log_names[stand_in] = page_text(sample.name) + suffix
    config = SETTINGS | {
        "sample_names_replace": log_names,
        "software_versions": {escape(name): escape(version) for name, version in sorted(versions.items())},
        # Modules go from the highest order down, but a module's sections from the lowest up.
        "report_section_order": {"asmaudit": {"order": 1000}}
        | {section["id"]: {"order": place} for place, section in enumerate(sections, 1)},
    }
    # JSON is valid YAML, as long as characters beyond the basic plane are not escaped.
    (folder / CONFIG).write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")


def run_multiqc(content: Path, outdir: Path) -> None:
    options: list[str | Path] = ["--strict", "--quiet", "--config", CONFIG, "--outdir", outdir.absolute()]
    run_piped([sys.executable, "-m", "multiqc", *options, "."], cwd=content)
