"""`asmaudit repair`: a copy of an assembly, cut at its breakpoints or less its misassembled contigs."""

import logging
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from os import PathLike
from pathlib import Path

import pandas as pd

from asmaudit import outputs
from asmaudit.errors import AuditError
from asmaudit.files import refuse_overwriting
from asmaudit.inputs.fasta import read_fasta, read_records, require_file, write_fasta
from asmaudit.tables import FALSE_CIRCLE, read_bed, read_contigs, write_table

log = logging.getLogger(__name__)

# A needless cut costs contiguity. From here, four cuts in five were right in each design of held-out sample.
CUT_PROBABILITY = 0.8
KEPT, CUT, DROPPED = "kept", "cut", "dropped"


def _check_assembly(fasta: Path, contigs: pd.DataFrame, results: Path) -> None:
    audited = dict(zip(contigs["contig"], contigs["length"], strict=True))
    given = {name: len(sequence) for name, sequence in read_fasta(fasta)}
    for ours, theirs in zip_longest(sorted(given.items()), sorted(audited.items())):
        if ours != theirs:
            name = min(filter(None, [ours, theirs]))[0]
            raise AuditError(f"{results}: is not an audit of {fasta}: they differ at the contig '{name}'")


def _cuts(results: Path, contigs: pd.DataFrame, threshold: float) -> dict[str, list[int]]:
    require_file(results / outputs.BREAKPOINTS)
    breakpoints = read_bed(results / outputs.BREAKPOINTS)
    if breakpoints.empty and contigs["flagged"].any():
        raise AuditError(f"{results}: has flagged contigs but no breakpoints, as ResMiCo finds none. Use --drop.")
    lengths = contigs.set_index("contig")["length"].reindex(breakpoints["contig"]).to_numpy()
    # A false circle needs no cut: its contig only loses the description that made the claim.
    inside = (breakpoints["kind"] == FALSE_CIRCLE) | breakpoints["start"].between(1, lengths - 1)
    if not inside.all():
        raise AuditError(f"{results / outputs.BREAKPOINTS}: line {inside.argmin() + 1} is not inside any contig")
    sure = breakpoints[breakpoints["score"] >= round(1000 * threshold)]
    return {str(contig): sorted(set(starts) - {0}) for contig, starts in sure.groupby("contig")["start"]}


def _pieces(contigs: pd.DataFrame, cuts: dict[str, list[int]], dropped: set[str]) -> pd.DataFrame:
    taken, rows = set(contigs["contig"]), []
    for contig, length in zip(contigs["contig"], contigs["length"], strict=True):
        if contig not in cuts:
            rows.append((contig, contig, 0, length, DROPPED if contig in dropped else KEPT))
            continue
        for number, (start, end) in enumerate(pairwise([0, *cuts[contig], length]), 1):
            name = f"{contig}_part{number}"
            while name in taken:
                name += "_"
            taken.add(name)
            rows.append((name, contig, start, end, CUT))
    return pd.DataFrame(rows, columns=["piece", "contig", "start", "end", "action"])


def _records(fasta: Path, pieces: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Whole contigs keep their descriptions. Pieces don't, as those tell of length, depth or circularity."""
    by_contig, rows = pieces.groupby("contig").indices, pieces.to_numpy()
    for header, sequence in read_records(fasta):
        for piece, _, start, end, action in rows[by_contig.get(header.split()[0], [])]:
            yield piece if action == CUT else header, sequence[start:end]


def repair_assembly(
    fasta: str | PathLike[str],
    results: str | PathLike[str],
    outdir: str | PathLike[str],
    *,
    drop: bool = False,
    threshold: float | None = None,
) -> pd.DataFrame:
    """Write repaired.fa, dropped.fa and repair.tsv, and return that map. `results` is the folder with contigs.tsv.

    By default, breakpoints are cut from CUT_PROBABILITY up; with `drop`, the flagged contigs are dropped.
    """
    assembly, audit, folder = Path(fasta), Path(results), Path(outdir)
    refuse_overwriting([assembly], folder, [outputs.REPAIRED, outputs.DROPPED])
    contigs = read_contigs(audit)
    _check_assembly(assembly, contigs, audit)
    if drop:
        is_dropped = contigs["flagged"].fillna(False) if threshold is None else contigs["probability"] >= threshold
        pieces = _pieces(contigs, {}, set(contigs["contig"][is_dropped]))
    else:
        pieces = _pieces(contigs, _cuts(audit, contigs, CUT_PROBABILITY if threshold is None else threshold), set())
    # The map goes first and comes last, so that it never stands beside other sequences.
    (folder / outputs.REPAIR_MAP).unlink(missing_ok=True)
    write_fasta(_records(assembly, pieces[pieces["action"] != DROPPED]), folder / outputs.REPAIRED)
    write_fasta(_records(assembly, pieces[pieces["action"] == DROPPED]), folder / outputs.DROPPED)
    write_table(pieces, folder / outputs.REPAIR_MAP)
    counts = pieces.drop_duplicates("contig")["action"].value_counts()
    log.info("Of %d contigs, %d were cut and %d dropped", len(contigs), counts.get(CUT, 0), counts.get(DROPPED, 0))
    return pieces
