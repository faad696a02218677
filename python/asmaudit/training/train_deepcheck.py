"""`asmaudit train bins --model deepcheck`."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from asmaudit.bins.database import CHECKM2_CHECKSUMS, check_database, find_database
from asmaudit.bins.deepcheck.model import load_deepcheck
from asmaudit.bins.proteins import RESIDUES, count_residues
from asmaudit.bins.search import KO_OPTIONS, Search
from asmaudit.devices import choose_device
from asmaudit.errors import AuditError
from asmaudit.models import DEEPCHECK, checksum, open_model
from asmaudit.training.corpus import Corpus
from asmaudit.training.fit_deepcheck import Schedule, fit_deepcheck
from asmaudit.training.gene_maps import GeneMaps, choose_genomes, looks_whole, map_genes, read_gene_maps
from asmaudit.training.ko_genomes import KoGenomes, genomes_from_counts
from asmaudit.training.proteomes import Proteomes
from asmaudit.training.sealing import new_model, seal, with_genomes_of

LENDER_MAPS = "gene_order.npz"


@dataclass(frozen=True)
class Source:
    """Either `counts` made against CheckM2's database, or the corpus's own genomes and a `database` to search."""

    corpus: Corpus
    workdir: Path
    counts: Path | None = None
    ko_proteins: Path | None = None
    database: Path | None = None

    def proteomes(self, threads: int) -> Proteomes:
        return Proteomes(self.corpus, self.workdir / "genes", threads)


def _lenders(source: Source, threads: int) -> GeneMaps:
    """A complete training genome of each class. Only its gene order is used, so any KO-labelled proteins will do."""
    if not (path := source.workdir / LENDER_MAPS).exists():
        if not source.ko_proteins:
            raise AuditError(f"{source.workdir}: has no {LENDER_MAPS} yet, so --seed-proteins is needed to make it")
        genomes = source.corpus.table.query("split == 'train' and kind == 'genome' and status == 'complete'")
        chosen = genomes.sample(frac=1, random_state=0).drop_duplicates("class")
        map_genes(source.proteomes(threads), list(chosen.index), Search(source.ko_proteins, KO_OPTIONS)).write(path)
    return read_gene_maps(path)


def _searched_genomes(source: Source, database: Path, digest: str, kos: pd.Index | None, threads: int) -> KoGenomes:
    proteomes = source.proteomes(threads)
    table = choose_genomes(source.corpus)
    path = source.workdir / f"ko_maps.{digest[:12]}.npz"
    if not path.exists() or list(read_gene_maps(path).genomes) != list(table.index):
        map_genes(proteomes, list(table.index), Search(database, KO_OPTIONS)).write(path)
    maps = read_gene_maps(path) if kos is None else read_gene_maps(path).with_families(kos)
    totals = pd.DataFrame(count_residues(list(proteomes.genes(genome)["protein"])) for genome in table.index)
    composition = totals[list(RESIDUES)].div(totals["residues"], axis=0).to_numpy()
    split = table["split"].where(looks_whole(maps.counts(), table), "not whole")
    return KoGenomes(maps, composition, table.assign(split=split).reset_index())


def train_deepcheck(
    source: Source,
    outdir: Path,
    schedule: Schedule,
    start_from: str | Path | None = None,
    threads: int = 1,
    device: str = "auto",
) -> pd.DataFrame:
    """`start_from` is a DeepCheck model of the same database, to fine-tune."""
    target, stored = choose_device(device, threads), open_model("bins", start_from) if start_from else None
    if stored and stored.card.get("method") != DEEPCHECK:
        raise AuditError(f"{start_from}: is not a DeepCheck model, so --model deepcheck cannot start from it")
    if stored and source.counts:
        raise AuditError("--start-from fine-tunes on your own genomes: leave out --counts")
    with new_model(outdir) as folder:
        start = load_deepcheck(stored.folder) if stored else None
        if source.counts:
            genomes, checksums = genomes_from_counts(source.counts, _lenders(source, threads)), list(CHECKM2_CHECKSUMS)
            options = "--counts COUNTS --seed-proteins KO_PROTEINS"
            data = {"counts_sha256": checksum(source.counts), "families": "clusters of genomes by their KOs"}
        else:
            database = find_database(source.database)
            digest = check_database(database, stored.card["database"]) if stored else checksum(database)
            checksums = stored.card["database"] if stored else [digest]
            genomes = _searched_genomes(source, database, digest, start.families if start else None, threads)
            options = "--database DATABASE" + " --start-from START" * bool(stored)
            data = {"started_from": stored.identity} if stored else {}
        model = fit_deepcheck(genomes, schedule, start, target)
        model.save(folder)
        used = genomes.table.set_index("id").query("split in ('train', 'validation')")
        if stored:
            used = with_genomes_of(stored.folder, used)
        command = (
            f"--model deepcheck --genomes MANIFEST --genome-dir GENOMES {options} --workdir WORK "
            f"--width {model.network.width} --bins {schedule.bins} --seed {schedule.seed} --device {target.type}"
        )
        return seal(folder, "bins", used, command, data, method=DEEPCHECK, database=checksums)
