"""Assigning proteins to families with DIAMOND. A database is FASTA whose names end in `~family`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from asmaudit.files import atomic, scratch
from asmaudit.inputs.fasta import read_records
from asmaudit.programs import run_piped

DATABASE = "families.faa.gz"
# Over half, so that a gene split between two contigs is never counted twice.
MIN_SUBJECT_COVER = 55
OPTIONS = (
    f"--max-target-seqs 1 --id 30 --evalue 1e-10 --query-cover 60 --subject-cover {MIN_SUBJECT_COVER} "
    # Left alone, DIAMOND picks its algorithm by the size of the input, and a bin's hits would depend on its batch.
    "--algo 0 --block-size 0.1 --index-chunks 1 --outfmt 6 qseqid sseqid bitscore"
)


def database_families(database: Path) -> pd.Index:
    """The families in the order of a model's columns."""
    return pd.Index(sorted({name.split("~")[-1] for name, _ in read_records(database)}))


def search_proteins(proteins: Path, database: Path, hits: Path, threads: int = 1, extra: Sequence[str] = ()) -> None:
    """Write each protein's best hit to `hits`."""
    with atomic(hits) as partial, scratch(hits.parent) as work:
        if proteins.stat().st_size == 0:
            partial.touch()
            return
        files: list[str | Path] = ["--query", proteins, "--db", database, "--out", partial, "--tmpdir", work]
        run_piped(["diamond", "blastp", "--quiet", "--threads", threads, *files, *OPTIONS.split(), *extra])


def read_hits(hits: Path) -> pd.DataFrame:
    """Columns: `owner` and `gene` (from a query named `owner_gene`, both numbers), `family`, `bitscore`."""
    table = pd.read_csv(hits, sep="\t", names=["query", "subject", "bitscore"], dtype={"query": str, "subject": str})
    return pd.DataFrame(
        {
            "owner": table["query"].str.replace(r"_.*", "", regex=True).astype(int),
            "gene": table["query"].str.replace(r".*_", "", regex=True).astype(int),
            "family": table["subject"].str.replace(r".*~", "", regex=True),
            "bitscore": table["bitscore"],
        }
    )
