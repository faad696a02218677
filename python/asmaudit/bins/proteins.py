"""The first step for bins: each one's proteins and sequence statistics, or the reason that it has none."""

import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from asmaudit.bins.contents import Contents, add_arrays, group_by_contig, sketch_proteins
from asmaudit.bins.genes import call_genes, calling_rank, count_codons
from asmaudit.bins.members import Members, describe_members
from asmaudit.bins.results import RRNAS
from asmaudit.bins.rna import find_5s, find_rna_genes
from asmaudit.files import atomic
from asmaudit.inputs.bins import Bin
from asmaudit.inputs.fasta import FastaError, holds_protein, n50, read_fasta, read_proteins, write_fasta
from asmaudit.parallel import ordered_map
from asmaudit.progress import progress
from asmaudit.tables import OK

# Twice the largest bacterial genome. Gene calling on a eukaryote or a whole metagenome would take long, for nothing.
LARGEST_BIN = 32_000_000
TOO_LARGE = f"over {LARGEST_BIN // 10**6} Mb: not one bacterial or archaeal genome"
RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
TOTALS = (*RESIDUES, "residues", "genes")
_COUNTS = ("length", "contigs", "n50", "longest_contig", "barren_bases", *TOTALS, "genetic_code", *RRNAS, "trnas")
_COLUMNS = ["bin", "binner", "file", *_COUNTS, "gc", "coding_density", "status"]


def count_residues(proteins: list[str]) -> dict[str, int]:
    """TOTALS. As in the counts that DeepCheck learnt from, `residues` takes in each gene's stop."""
    letters = np.bincount(np.frombuffer("".join(proteins).encode(), np.uint8), minlength=128)
    totals = {"residues": int(letters.sum()) + len(proteins), "genes": len(proteins)}
    return {residue: int(letters[ord(residue)]) for residue in RESIDUES} | totals


class Examined(NamedTuple):
    row: dict[str, Any]
    proteins: list[str]
    contents: Contents
    members: Members


def _bare(row: dict[str, Any], proteins: list[str]) -> Examined:
    lengths = np.array([3 * len(protein) + 3 for protein in proteins], int)
    return Examined(
        row,
        proteins,
        group_by_contig(lengths, lengths, sketch_proteins(proteins), None),
        describe_members([], np.zeros(0), ()),
    )


def _examine_proteins(proteins: list[str]) -> Examined:
    totals = count_residues(proteins)
    if 3 * totals["residues"] > LARGEST_BIN:
        return _bare({"status": TOO_LARGE}, [])
    return _bare(totals | {"status": OK}, proteins)


def _examine_contigs(records: list[tuple[str, str]], threads: int) -> Examined:
    lengths = [len(contig) for _, contig in records]
    row: dict[str, Any] = {"length": sum(lengths), "contigs": len(lengths), "n50": n50(lengths)}
    if sum(lengths) > LARGEST_BIN:
        return _bare(row | {"status": TOO_LARGE}, [])
    records = sorted(records, key=lambda record: calling_rank(record[1]))
    contigs = [contig for _, contig in records if contig]
    strong, weak = (sum(contig.count(base) for contig in contigs for base in pair) for pair in ("GC", "AT"))
    with ThreadPoolExecutor(threads) as pool:
        calling, searching = pool.submit(call_genes, contigs), pool.submit(find_rna_genes, contigs)
        calls, (rna_genes, with_rrna) = calling.result(), searching.result()
    proteins = [gene.protein for gene in calls.genes]
    contig, length = np.array([(gene.contig, gene.end - gene.start) for gene in calls.genes], int).reshape(-1, 2).T
    members = describe_members(records, np.bincount(contig, length, len(records)), with_rrna)
    row |= count_residues(proteins) | rna_genes
    row |= {
        "rrna_5s": find_5s(contigs, calls.genes),
        "longest_contig": max(lengths),
        "barren_bases": members.length[members.is_barren].sum(),
        "gc": round(100 * strong / max(strong + weak, 1), 2),
        "coding_density": round(100 * calls.coding_density, 2),
        "genetic_code": calls.genetic_code,
        "status": OK,
    }
    contents = group_by_contig(contig, length, sketch_proteins(proteins), count_codons(calls.genes))
    return Examined(row, proteins, contents, members)


def _examine(found: Bin, threads: int) -> Examined:
    try:
        if holds_protein(found.path):
            return _examine_proteins(read_proteins(found.path))
        return _examine_contigs(list(read_fasta(found.path)), threads)
    except FastaError as error:
        return _bare({"status": f"the file {error.reason}"}, [])
    except MemoryError:
        return _bare({"status": "too little memory to call its genes"}, [])


def write_proteins(bins: Sequence[Bin], proteins: Path, contents: Path, threads: int = 1) -> pd.DataFrame:
    """Write all bins' proteins, named `bin number_gene number`, and their contents. Returns a row for each bin."""
    rows, threads_each = [], max(threads // max(len(bins), 1), 1)

    def records(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
        with closing(ordered_map(lambda found: _examine(found, threads_each), bins, threads)) as results:
            for owner, examined in enumerate(progress(results, "Calling genes", len(bins))):
                found = bins[owner]
                rows.append({"bin": found.name, "binner": found.key[0], "file": found.file_name} | examined.row)
                add_arrays(archive, owner, examined.contents)
                add_arrays(archive, owner, examined.members)
                yield from ((f"{owner}_{gene}", protein) for gene, protein in enumerate(examined.proteins))

    with atomic(contents) as partial, zipfile.ZipFile(partial, "w") as archive:
        write_fasta(records(archive), proteins)
    return pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COUNTS, "Int64"))
