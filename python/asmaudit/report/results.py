"""Samples' result files, joined into the run-wide tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from asmaudit import outputs
from asmaudit.inputs.fasta import n50
from asmaudit.tables import OK, read_bed, read_contigs, read_table, write_table

WORST_CONTIGS = 100
RANKING_COLUMNS = [
    "compare",
    "rank",
    "sample",
    "score",
    "accuracy",
    "misassemblies",
    "misassembled_contigs",
    "n50",
    "length",
    "status",
]


class SampleFiles(NamedTuple):
    """Each result file is at `prefix` followed by its name, if the sample's inputs allowed it."""

    name: str
    compare: str
    prefix: str
    mapping_logs: Sequence[Path] = ()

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
    worst_contigs: pd.DataFrame

    def write(self, outdir: Path) -> None:
        tables = {outputs.ASSEMBLY: self.assemblies, outputs.RANKING: self.ranking, outputs.BINS: self.bins}
        for name, table in tables.items():
            if len(table):
                write_table(table, outdir / name)


def _stack(tables: Sequence[pd.DataFrame | None]) -> pd.DataFrame:
    present = [table for table in tables if table is not None]
    if not present:
        return pd.DataFrame({"sample": []})
    stacked = pd.concat(present, ignore_index=True)
    return stacked[["sample", *stacked.columns.drop("sample")]]


def rank_assemblies(assemblies: pd.DataFrame, groups: dict[str, str]) -> pd.DataFrame:
    """Rank by score within each `compare` group. Equal scores share a rank, and an assembly with none has none."""
    table = assemblies.assign(compare=assemblies["sample"].map(groups)).reindex(columns=RANKING_COLUMNS)
    table = table[table["compare"] != ""]
    table = table.assign(rank=table.groupby("compare")["score"].rank(method="min", ascending=False).astype("Int64"))
    return table.sort_values(["compare", "rank", "sample"])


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


def _summarise_contigs(sample: SampleFiles, contigs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    judged = contigs[contigs["status"] == OK]
    flagged = judged[judged["flagged"].astype(bool)]
    counts = {
        "sample": sample.name,
        "flagged": len(flagged),
        "flagged_bases": flagged["length"].sum(),
        "passed": len(judged) - len(flagged),
        "not_judged": len(contigs) - len(judged),
        **misassembly_rates(contigs),
    }
    surest = read_bed(sample.path(outputs.BREAKPOINTS)).sort_values("score", ascending=False, kind="stable")
    worst = flagged.nlargest(WORST_CONTIGS, ["probability", "length"]).merge(surest.drop_duplicates("contig"), "left")
    return pd.DataFrame([counts]), worst.assign(sample=sample.name)


def gather_results(samples: Sequence[SampleFiles]) -> RunResults:
    samples = sorted(samples, key=lambda sample: sample.name)
    assemblies = _stack([sample.table(outputs.ASSEMBLY) for sample in samples])
    bins = [table.assign(sample=s.name) for s in samples if (table := s.table(outputs.BINS)) is not None]
    contigs = [_summarise_contigs(s, table) for s in samples if (table := s.table(outputs.CONTIGS)) is not None]
    worst = _stack([table for _, table in contigs])
    counts = _stack([counts for counts, _ in contigs])
    return RunResults(
        assemblies=assemblies,
        ranking=rank_assemblies(
            assemblies.merge(counts, "left", "sample"), {sample.name: sample.compare for sample in samples}
        ),
        bins=_stack(bins),
        contig_counts=counts,
        worst_contigs=worst.nlargest(WORST_CONTIGS, ["probability", "length"]) if len(worst) else worst,
    )
