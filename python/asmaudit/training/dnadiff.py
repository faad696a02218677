"""EvalDNA's training target: the percentage of a reference's bases that MUMmer finds right in an assembly."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.programs import run_piped
from asmaudit.tables import write_table

_REARRANGEMENTS = ("INV", "JMP", "SEQ")


def _compare(query: str, work: Path) -> dict[str, int]:
    run_piped(["nucmer", "--mum", "-c", 100, "-p", query, "reference.fa", f"{query}.fa"], cwd=work)
    with (work / "filtered.delta").open("wb") as filtered:
        run_piped(["delta-filter", "-1", f"{query}.delta"], stdout=filtered, cwd=work)
    if ">" not in (work / "filtered.delta").read_text():
        raise AuditError("no part of the assembly aligns to the reference")
    run_piped(["dnadiff", "-p", query, "-d", "filtered.delta"], cwd=work)
    # A name's first line is the one for one-to-one alignments. Its two numbers are the reference's and the query's.
    lines = re.findall(r"^(\w+) +(\d+)\S* +(\d+)", (work / f"{query}.report").read_text(), re.MULTILINE)
    report = {name: (int(ours), int(theirs)) for name, ours, theirs in reversed(lines)}
    breaks = [line.split("\t") for line in (work / f"{query}.qdiff").read_text().splitlines()]
    return {
        "aligned": report["TotalLength"][0],
        "unaligned": report["UnalignedBases"][0],
        "inserted": sum(report["InsertionSum"]),
        "differing": report["TotalSNPs"][0]
        + report["TotalIndels"][0]
        + sum(report["TandemInsSum"])
        + sum(abs(int(fields[4])) for fields in breaks if fields[1] in _REARRANGEMENTS),
    }


def label_evaldna(assembly: Path, genomes: Iterable[Path], outdir: Path) -> pd.DataFrame:
    """Write truth.tsv. The reference is also compared with itself, so that its own repeats and gaps cost nothing."""
    with scratch(outdir) as work:
        for name, files in {"reference": genomes, "assembly": [assembly]}.items():
            sequences = (bases for fasta in files for _, bases in read_fasta(fasta) if bases)
            write_fasta(((f"s{number}", bases) for number, bases in enumerate(sequences)), work / f"{name}.fa")
        found, itself = _compare("assembly", work), _compare("reference", work)
    errors = found["differing"] + sum(found[name] - itself[name] for name in ("inserted", "unaligned"))
    table = pd.DataFrame({"score": [round(100 * (1 - errors / itself["aligned"]), 4)]})
    write_table(table, outdir / outputs.TRUTH)
    return table
