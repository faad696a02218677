"""`asmaudit repair --bins`: copies of bins without the contigs that look foreign, scored before and after."""

import logging
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from asmaudit import outputs
from asmaudit.audit import PathName, as_paths, judge_files
from asmaudit.bins.members import checksum
from asmaudit.bins.results import BIN_KEY, BinResults, read_bin_results
from asmaudit.errors import AuditError
from asmaudit.files import atomic, scratch
from asmaudit.inputs.bins import Bin, as_fasta_files, find_bins
from asmaudit.inputs.fasta import read_fasta, read_records, write_fasta
from asmaudit.models import DEEPCHECK, DEFAULT, open_model
from asmaudit.tables import OK, write_table

log = logging.getLogger(__name__)

# On validation families, going from 0.5 to here halves the native bases lost, and keeps a tenth more of the foreign.
REMOVAL_CHANCE = 0.8
FIGURES = ["completeness", "contamination", "tier"]


def _earlier_audit(bins: list[Bin], earlier: BinResults, folder: Path) -> BinResults:
    """The rows for these bins, under these binners' names. A bin is known by its name and its contigs."""
    audited = earlier.members.groupby(BIN_KEY).indices
    tables, members = [], []
    for found in bins:
        rows = earlier.bins[earlier.bins["bin"] == found.name]
        if (rows["status"] == OK).any() and rows["contigs"].notna().any():
            own = {(name, checksum(bases)) for name, bases in read_fasta(found.path)}
            theirs = (earlier.members.iloc[audited.get(key, [])] for key in rows[BIN_KEY].itertuples(index=False))
            same = [table for table in theirs if set(zip(table["contig"], table["checksum"], strict=True)) == own][:1]
            rows = rows[rows["binner"].isin([table["binner"].iloc[0] for table in same])]
            members += [table.assign(binner=found.key[0]) for table in same]
        if rows.empty:
            raise AuditError(f"{folder}: holds no audit of the bin '{found.name}' as it is now")
        tables.append(rows[:1].assign(binner=found.key[0]))
    return BinResults(pd.concat(tables, ignore_index=True), pd.concat([earlier.members[:0], *members]))


def _split(found: Bin, foreign: set[str], folder: Path) -> Bin:
    """Every record goes as it was into one of two files."""
    place = Path(found.binner.replace("/", "_")) / f"{found.name}.fa"
    records = list(read_records(found.path))
    write_fasta((one for one in records if one[0].split()[0] not in foreign), folder / outputs.KEPT_BINS / place)
    if foreign:
        write_fasta((one for one in records if one[0].split()[0] in foreign), folder / outputs.REMOVED_CONTIGS / place)
    return found._replace(path=folder / outputs.KEPT_BINS / place)


def repair_bins(
    paths: PathName | Iterable[PathName],
    outdir: PathName,
    *,
    assembly: PathName | None = None,
    results: PathName | None = None,
    threshold: float | None = None,
    model: str | Path = DEFAULT,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """Write the new folder `outdir`, and return its bin_repair.tsv. An audit in `results` brings in depth."""
    folder, bins = Path(outdir), find_bins(as_paths(paths))
    if folder.exists() and any(folder.iterdir()):
        raise AuditError(f"{folder}: is not empty, and cleaned bins need a folder of their own")
    if open_model("bins", model).card.get("method") == DEEPCHECK:
        raise AuditError("DeepCheck does not say which contigs are foreign: use the default model")
    with atomic(folder.absolute()) as partial, scratch(partial.parent) as work:
        bins = as_fasta_files(bins, Path(assembly) if assembly else None, work)
        if results:
            before = _earlier_audit(bins, read_bin_results([f"{results}/"]), Path(results))
        else:
            before = judge_files(bins, work, model, None, threads, device)
        removed = before.members[before.members["foreign"] >= (REMOVAL_CHANCE if threshold is None else threshold)]
        names = removed.groupby(BIN_KEY)["contig"].agg(set).to_dict()
        has_figure = (before.bins["status"] == OK) & before.bins["contigs"].notna()
        copies = [
            _split(one, names.get(one.key, set()), partial) for one, ok in zip(bins, has_figure, strict=True) if ok
        ]
        table = before.bins.set_index(BIN_KEY)[[*FIGURES, "status"]]
        after = table[FIGURES].astype({"tier": object})
        if changed := [copy for copy in copies if copy.key in names]:
            rescored = judge_files(changed, work, model, None, threads, device).bins.set_index(BIN_KEY)
            after.loc[rescored.index] = rescored[FIGURES]
        amounts = removed.groupby(BIN_KEY)["length"].agg(["size", "sum"])
        amounts.columns = pd.Index(["removed_contigs", "removed_bases"])
        summary = amounts.reindex(table.index, fill_value=0).join(table[FIGURES]).join(after, rsuffix="_after")
        summary = summary.assign(status=table["status"]).reset_index()
        write_table(removed, partial / outputs.REMOVED_TABLE)
        write_table(summary, partial / outputs.BIN_REPAIR)
    log.info("%d contigs were removed from %d of %d bins", len(removed), len(names), len(bins))
    return summary
