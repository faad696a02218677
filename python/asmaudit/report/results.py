"""Samples' result files, joined into the run-wide tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.bins.results import COUNTED
from asmaudit.inputs.fasta import n50
from asmaudit.report.exports import write_exports
from asmaudit.report.verdicts import main_loss, score_factors, verdict
from asmaudit.tables import OK, read_bed, read_bedgraph, read_contigs, read_table, write_table

WORST_CONTIGS = 100
PICTURE_REACH = 800
RANKING_COLUMNS = [
    *("compare", "rank", "sample", "score", "behind_by", "accuracy", "misassemblies", "misassembled_contigs"),
    *("qv", "n50", "broken_n50", "length", "missing_bases", "status"),
]
# A table that is read back has these as floats wherever one is NA.
WHOLE_NUMBERS = [
    *COUNTED,
    *(
        "foreign_contigs",
        "foreign_bases",
        "misassembled_bases",
        "unmatched_contigs",
        "missing_bases",
        "collapsed_bases",
    ),
]
BANDS = {
    "length": {1000: "1-2 kb", 2000: "2-5 kb", 5000: "5-10 kb", 10_000: "10-50 kb", 50_000: "50 kb or more"},
    "depth": {0: "under 3x", 3: "3-5x", 5: "5-10x", 10: "10-30x", 30: "30x or more"},
}


class SampleFiles(NamedTuple):
    """Each result file is at `prefix` followed by its name, if the sample's inputs allowed it.

    `expected` names those that it should have, where a failed step may have left some out.
    """

    name: str
    compare: str
    prefix: str
    mapping_logs: Sequence[Path] = ()
    expected: Sequence[str] = ()

    @property
    def lacking(self) -> list[str]:
        return [output for output in self.expected if not self.path(output).exists()]

    def path(self, output: str) -> Path:
        return Path(self.prefix + output)

    def table(self, output: str) -> pd.DataFrame | None:
        return read_table(self.path(output)) if self.path(output).exists() else None


@dataclass(frozen=True)
class RunResults:
    """Every table has a `sample` column, and has no rows where no sample has that part."""

    assemblies: pd.DataFrame
    ranking: pd.DataFrame
    bins: pd.DataFrame
    contig_counts: pd.DataFrame
    contig_bands: pd.DataFrame
    worst_contigs: pd.DataFrame
    verdicts: pd.DataFrame

    @property
    def failed(self) -> pd.DataFrame:
        return self.verdicts.loc[self.verdicts["lacks"] != "", ["sample", "lacks"]]

    def write(self, outdir: Path) -> None:
        tables = {outputs.ASSEMBLY: self.assemblies, outputs.RANKING: self.ranking, outputs.BINS: self.bins}
        for name, table in tables.items():
            if len(table):
                write_table(table, outdir / name)
        # Even with no rows, so that an earlier run's list does not stay.
        write_table(self.failed, outdir / outputs.FAILED)
        if len(self.bins):
            write_exports(self.bins, outdir)


def _stack(tables: Sequence[pd.DataFrame | None]) -> pd.DataFrame:
    present = [table for table in tables if table is not None]
    if not present:
        return pd.DataFrame({"sample": []})
    stacked = pd.concat(present, ignore_index=True)
    is_whole = stacked.columns.isin(WHOLE_NUMBERS)
    ends = [column for column in ("status",) if column in stacked]
    stacked = stacked.astype(dict.fromkeys(stacked.columns[is_whole], "Int64"))
    return stacked[["sample", *stacked.columns.drop(["sample", *ends]), *ends]]


def rank_assemblies(assemblies: pd.DataFrame, groups: dict[str, str]) -> pd.DataFrame:
    """Rank by score within each `compare` group. Equal scores share a rank, and an assembly with none has none."""
    table = assemblies.assign(compare=assemblies["sample"].map(groups)).query("compare != ''")
    factors, table = score_factors(table), table.reindex(columns=RANKING_COLUMNS)
    table["rank"] = table.groupby("compare")["score"].rank(method="min", ascending=False).astype("Int64")
    table = table.sort_values(["compare", "rank", "sample"])
    factors = factors.loc[table.index]
    table["behind_by"] = main_loss(factors / factors.groupby(table["compare"]).transform("first")).where(
        table["rank"].gt(1).fillna(False)
    )
    return table


def misassembly_rates(contigs: pd.DataFrame) -> dict[str, float]:
    """Percentages of the judged contigs: how many the probabilities add up to, and how many are flagged."""
    judged = contigs[contigs["status"] == OK]
    shares = {"misassembled_contigs": judged["probability"], "flagged_contigs": judged["flagged"]}
    return {name: round(100 * values.astype(float).mean(), 2) for name, values in shares.items()}


def rank_by_misassembly(results: Iterable[str | PathLike[str]], outdir: str | PathLike[str]) -> pd.DataFrame:
    """Write misassembly_ranking.tsv, from the result folders of several assemblies of the same reads."""
    rows = []
    for folder in results:
        contigs = read_contigs(Path(folder))
        sizes = {"judged_contigs": (contigs["status"] == OK).sum(), "n50": n50(contigs["length"])}
        rows.append({"results": str(folder), **misassembly_rates(contigs), **sizes, "length": contigs["length"].sum()})
    table = pd.DataFrame(rows)
    table.insert(0, "rank", table["misassembled_contigs"].rank(method="min").astype("Int64"))
    table = table.sort_values("rank", kind="stable", ignore_index=True)
    write_table(table, Path(outdir) / outputs.MISASSEMBLY_RANKING)
    return table


def _bands(judged: pd.DataFrame) -> pd.DataFrame:
    """The judged contigs' number and summed probability, in bands of length and of depth."""
    tables = []
    for measure, names in BANDS.items():
        bands = pd.cut(judged[measure], [*names, np.inf], right=False, labels=list(names.values()))
        sums = judged["probability"].groupby(bands, observed=False).agg(judged="size", expected="sum")
        tables.append(sums.rename_axis("band").reset_index().astype({"band": str}).assign(measure=measure))
    return pd.concat(tables)


def _summarise_contigs(sample: SampleFiles, contigs: pd.DataFrame) -> list[pd.DataFrame]:
    judged = contigs[contigs["status"] == OK]
    flagged = judged[judged["flagged"].astype(bool)]
    counts = {
        "flagged": len(flagged),
        "flagged_bases": flagged["length"].sum(),
        "passed": len(judged) - len(flagged),
        "not_judged": len(contigs) - len(judged),
        **misassembly_rates(contigs),
    }
    surest = read_bed(sample.path(outputs.BREAKPOINTS)).sort_values("score", ascending=False, kind="stable")
    worst = flagged.nlargest(WORST_CONTIGS, ["probability", "length"]).merge(surest.drop_duplicates("contig"), "left")
    if len(worst) and (members := sample.table(outputs.BIN_CONTIGS)) is not None and "assembly_contig" in members:
        holders = members[members["assembly_contig"].isin(worst["contig"])].groupby("assembly_contig")["bin"]
        worst["in_bins"] = worst["contig"].map(holders.agg(", ".join))
    return [table.assign(sample=sample.name) for table in (pd.DataFrame([counts]), _bands(judged), worst)]


def read_trace(sample: SampleFiles, contig: str, position: int) -> pd.DataFrame:
    """The tracks around a breakpoint, with no rows if it was not traced."""
    if not all(sample.path(file).exists() for file in outputs.TRACKS.values()):
        return pd.DataFrame()
    tracks = [
        read_bedgraph(sample.path(file), name).set_index(["contig", "start", "end"])
        for name, file in outputs.TRACKS.items()
    ]
    table = pd.concat(tracks, axis=1).reset_index()
    return table[(table["contig"] == contig) & ((table["start"] - position).abs() <= PICTURE_REACH)]


def gather_results(samples: Sequence[SampleFiles]) -> RunResults:
    samples = sorted(samples, key=lambda sample: sample.name)
    assemblies = _stack([sample.table(outputs.ASSEMBLY) for sample in samples])
    bins = _stack([table.assign(sample=s.name) for s in samples if (table := s.table(outputs.BINS)) is not None])
    contigs = [_summarise_contigs(s, table) for s in samples if (table := s.table(outputs.CONTIGS)) is not None]
    counts, bands, worst = (_stack([summary[part] for summary in contigs]) for part in range(3))
    verdicts = []
    for sample in samples:
        assembly, own_counts, own_bins = (rows[rows["sample"] == sample.name] for rows in (assemblies, counts, bins))
        words = verdict(assembly, own_counts, own_bins, sample.lacking)
        verdicts.append({"sample": sample.name, "verdict": words, "lacks": ", ".join(sample.lacking)})
    return RunResults(
        assemblies=assemblies,
        ranking=rank_assemblies(
            assemblies.merge(counts, "left", "sample"), {sample.name: sample.compare for sample in samples}
        ),
        bins=bins.astype({"misassembled_contigs": "Int64"}) if "misassembled_contigs" in bins else bins,
        contig_counts=counts,
        contig_bands=bands,
        worst_contigs=worst.nlargest(WORST_CONTIGS, ["probability", "length"]) if len(worst) else worst,
        verdicts=pd.DataFrame(verdicts),
    )
