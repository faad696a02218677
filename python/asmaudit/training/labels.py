"""The truth about an assembly, from MetaQUAST's alignment of it to the genomes that its reads came from.

The thresholds are ResMiCo's: a jump of 100 bp is a misassembly, and so is a switch between two strains.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from asmaudit.files import scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.programs import run_piped
from asmaudit.tables import write_table

SHORTEST_LABELLED = 500
METAQUAST_OPTIONS = (
    f"--min-contig {SHORTEST_LABELLED} --min-identity 95 --local-mis-size 86 --extensive-mis-size 100 "
    "--fragmented-max-indent 85 --max-ref-number 0 --reuse-combined-alignments "
    "--no-html --no-plots --no-icarus --no-gc --no-snps --no-sv"
)
MISASSEMBLY_KINDS = ("relocation", "translocation", "interspecies translocation", "inversion")
ALIGNMENT_COLUMNS = ["contig", "start", "end", "reference", "reference_start", "reference_end", "identity", "join"]


def parse_alignments(lines: Iterable[str]) -> pd.DataFrame:
    """QUAST's all_alignments file as a table, in half-open coordinates.

    `join` is QUAST's verdict on the step from the row before, and empty where there is no such step.
    """
    rows = []
    join = ""
    for line in lines:
        fields = line.rstrip("\n").split("\t")
        if fields[0] in ("S1", "CONTIG"):
            join = ""
        elif not fields[0].isdigit():
            join = fields[0]
        elif fields[8] == "True":
            reference_start, reference_end, *ends = map(int, fields[:4])
            place = [fields[5], min(ends) - 1, max(ends), fields[4], reference_start - 1, reference_end]
            rows.append([*place, float(fields[6]), join])
            join = ""
    return pd.DataFrame(rows, columns=ALIGNMENT_COLUMNS)


def is_misassembly(joins: pd.Series) -> pd.Series:
    return joins.str.split(",").str[0].isin(MISASSEMBLY_KINDS)


def true_breakpoints(alignments: pd.DataFrame) -> pd.DataFrame:
    """For each misassembly, the interval between the inner ends of the alignments either side of it."""
    inner_ends = pd.concat([alignments["end"].shift(), alignments["start"]], axis=1)
    breakpoints = pd.DataFrame(
        {
            "contig": alignments["contig"],
            "start": inner_ends.min(axis=1).astype(int),
            "end": inner_ends.max(axis=1).astype(int),
            "kind": alignments["join"].str.split(",").str[0],
        }
    )
    return breakpoints[is_misassembly(alignments["join"])].reset_index(drop=True)


def _write_numbered(fasta: Path, target: Path) -> dict[str, str]:
    """Copy a FASTA under names that QUAST will not rewrite, and return the way back."""
    records = list(read_fasta(fasta))
    write_fasta(((f"s{number}", sequence) for number, (_, sequence) in enumerate(records)), target)
    return {f"s{number}": name for number, (name, _) in enumerate(records)}


def label_assembly(assembly: Path, genomes: Mapping[str, Path], outdir: Path, threads: int = 1) -> pd.DataFrame:
    """Write alignments.tsv, breakpoints.tsv and quast.tsv into `outdir`, and return the breakpoints.

    References are named `genome:sequence`.
    """
    with scratch(outdir) as work:
        contig_names = _write_numbered(assembly, work / "contigs.fa")
        reference_names = {
            f"g{number}_{numbered}": f"{genome}:{name}"
            for number, (genome, fasta) in enumerate(genomes.items())
            for numbered, name in _write_numbered(fasta, work / f"genomes/g{number}.fa").items()
        }
        options = [*METAQUAST_OPTIONS.split(), "-t", str(threads), "-r", "genomes", "-o", "out"]
        run_piped(["metaquast.py", *options, "contigs.fa"], cwd=work)
        combined = work / "out/combined_reference"
        with (combined / "contigs_reports/all_alignments_contigs.tsv").open() as lines:
            alignments = parse_alignments(lines)
        summary = pd.read_csv(combined / "transposed_report.tsv", sep="\t")
    alignments["contig"] = [contig_names[name] for name in alignments["contig"]]
    alignments["reference"] = [reference_names[name] for name in alignments["reference"]]
    breakpoints = true_breakpoints(alignments)
    write_table(alignments, outdir / "alignments.tsv")
    write_table(summary, outdir / "quast.tsv")
    write_table(breakpoints, outdir / "breakpoints.tsv")
    return breakpoints
