"""Assigning proteins to families with DIAMOND. A database is FASTA or .dmnd, and its names end in `~family`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from asmaudit.bins.database import check_database, find_database
from asmaudit.errors import AuditError
from asmaudit.files import atomic, scratch
from asmaudit.inputs.fasta import read_records
from asmaudit.models import DEEPCHECK, StoredModel
from asmaudit.programs import run_piped

DATABASE = "families.faa.gz"
# Over half, so that a gene split between two contigs is never counted twice.
MIN_SUBJECT_COVER = 55
MARKER_OPTIONS = (
    f"--evalue 1e-10 --query-cover 60 --subject-cover {MIN_SUBJECT_COVER} --block-size 0.1 --index-chunks 1"
)
# The thresholds that DeepCheck takes from CheckM2, in blocks that need about 3 GB.
KO_COVER = 80
KO_OPTIONS = f"--evalue 1e-5 --query-cover {KO_COVER} --subject-cover {KO_COVER} --block-size 0.5"
# Left alone, DIAMOND picks its algorithm by the size of the input, and a bin's hits would depend on its batch.
COMMON_OPTIONS = "--id 30 --algo 0 --outfmt 6 qseqid sseqid bitscore"


class Search(NamedTuple):
    database: Path
    options: str = MARKER_OPTIONS
    most_hits: int = 1


class Searched(NamedTuple):
    """What `write_proteins` returned and wrote, and its proteins' hits to the model's own database."""

    statistics: pd.DataFrame
    contents: Path
    hits: Path


def search_for(stored: StoredModel, database: str | PathLike[str] | None) -> Search:
    """A model's own search. DeepCheck's database is the user's copy, which must be the one that it was trained on."""
    if stored.card.get("method") != DEEPCHECK:
        if database:
            raise AuditError("--database is for DeepCheck. This model has its own: leave it out, or choose deepcheck.")
        return Search(stored.folder / DATABASE)
    found = find_database(database)
    check_database(found, stored.card["database"])
    return Search(found, KO_OPTIONS)


def family_lengths(database: Path) -> pd.Series:
    """The bases of each family's shortest gene, in the order of a model's columns."""
    names, bases = zip(
        *((name.split("~")[-1], 3 * len(protein)) for name, protein in read_records(database)), strict=True
    )
    return pd.Series(bases, names).groupby(level=0).min()


def database_families(database: Path) -> pd.Index:
    return family_lengths(database).index


def search_proteins(proteins: Path, search: Search, hits: Path, threads: int = 1, extra: Sequence[str] = ()) -> None:
    """Write each protein's best hit to `hits`."""
    with atomic(hits) as partial, scratch(hits.parent) as work:
        if proteins.stat().st_size == 0:
            partial.touch()
            return
        files: list[str | Path] = ["--query", proteins, "--db", search.database, "--out", partial, "--tmpdir", work]
        options = ["--max-target-seqs", str(search.most_hits), *COMMON_OPTIONS.split(), *search.options.split(), *extra]
        run_piped(["diamond", "blastp", "--quiet", "--threads", threads, *files, *options])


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
