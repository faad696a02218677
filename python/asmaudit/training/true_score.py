"""The reference-based figures that the score estimates. docs/methods.md states the formula."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.evidence.kmers import NO_KMER, K, hash_kmers
from asmaudit.evidence.tracks import SHORTEST_MISASSEMBLY
from asmaudit.files import scratch
from asmaudit.inputs.bases import UNKNOWN, Codes, decode, encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.programs import run_piped
from asmaudit.score.model import phred
from asmaudit.score.stretches import SCALES, stretches_in
from asmaudit.tables import read_table, write_table

HELD, CORRECT, BASES = "held_blocks", "correct_blocks", "true_bases"
# Seeds are kept in repeats, and long indels are left to break the alignment. Short secondary alignments are kept
# too: where a contig follows another strain for a while, that strain's lies within the first one's.
MINIMAP2_OPTIONS = "-c -x asm20 -f 1000 -r 500,500 -g 2000 -z 400,200 -N 20 -p 0.05"
MOST_DIVERGENCE = 0.05
LONGEST_GAP, GAP_TOLERANCE, GAP_MARGIN = 10_000, 1000, 20
WHOLE_WITHIN = 100


class Piece(NamedTuple):
    """A diagonal is the position on the target's own `strand` of 1 or -1, less that on the query."""

    query: int
    start: int
    end: int
    target: int
    strand: int
    first_diagonal: int
    last_diagonal: int


def _pieces(paf: Iterable[str]) -> Iterator[Piece]:
    """Alignments, cut at their large indels."""
    for line in paf:
        fields = line.split()
        query, start, end, target, target_start, target_end = (int(fields[column]) for column in (0, 2, 3, 5, 7, 8))
        tags, strand = {tag[:2]: tag[5:] for tag in fields[12:]}, 1 if fields[4] == "+" else -1
        if float(tags["de"]) > MOST_DIVERGENCE:
            continue
        position = start
        entered = diagonal = (target_start if strand == 1 else -target_end) - start
        for digits, operation in re.findall(r"(\d+)([MID])", tags["cg"])[::strand]:
            if is_break := operation != "M" and int(digits) >= SHORTEST_MISASSEMBLY:
                yield Piece(query, start, position, target, strand, entered, diagonal)
            position += int(digits) * (operation != "D")
            diagonal += int(digits) * ((operation == "D") - (operation == "I"))
            if is_break:
                start, entered = position, diagonal
        yield Piece(query, start, end, target, strand, entered, diagonal)


def _is_gap(codes: Codes, one: int, other: int) -> bool:
    """Whether there is an N between or beside two positions, and too little else to be a misassembly."""
    first, last = sorted((one, other))
    is_base = codes.take(np.arange(first - GAP_MARGIN, last + GAP_MARGIN), mode="wrap") != UNKNOWN
    return bool(not is_base.all() and is_base.sum() < SHORTEST_MISASSEMBLY + 2 * GAP_MARGIN)


def _continues(block: Piece, piece: Piece, query: Codes, target: Codes) -> bool:
    """An alignment stops at a circle's origin, and at a scaffold gap, whose size is only an estimate."""
    shift = (piece.first_diagonal - block.last_diagonal) % len(target)
    shift = min(shift, len(target) - shift)
    if shift >= GAP_TOLERANCE or piece.end <= block.end:
        return False
    if shift < SHORTEST_MISASSEMBLY and piece.start - block.end < SHORTEST_MISASSEMBLY:
        return True
    facing = piece.strand * (block.end + block.last_diagonal), piece.strand * (piece.start + piece.first_diagonal)
    return _is_gap(query, block.end, piece.start) or _is_gap(target, *facing)


def shared_blocks(queries: Mapping[str, Codes], targets: Mapping[str, Codes], parent: Path) -> pd.DataFrame:
    """The longest runs of each query `contig`, from `start` to `end`, that some target holds in one piece."""
    sequences = {"queries": list(queries.values()), "targets": list(targets.values())}
    with scratch(parent) as work:
        for name, own in sequences.items():
            write_fasta(((str(number), decode(codes)) for number, codes in enumerate(own)), work / name)
        run_piped(["minimap2", *MINIMAP2_OPTIONS.split(), "-t", 1, "-o", "paf", "targets", "queries"], cwd=work)
        pieces = sorted(_pieces((work / "paf").read_text().splitlines()))
    blocks: list[Piece] = []
    in_reach: dict[tuple[int, int, int], list[int]] = {}
    for piece in pieces:
        own_blocks = in_reach.setdefault((piece.query, piece.target, piece.strand), [])
        own_blocks[:] = [number for number in own_blocks if piece.start - blocks[number].end <= LONGEST_GAP]
        for number in own_blocks:
            if _continues(blocks[number], piece, sequences["queries"][piece.query], sequences["targets"][piece.target]):
                blocks[number] = blocks[number]._replace(end=piece.end, last_diagonal=piece.last_diagonal)
                break
        else:
            own_blocks.append(len(blocks))
            blocks.append(piece)
    table = pd.DataFrame(blocks, columns=list(Piece._fields), dtype=int)
    table = table.sort_values(["query", "start", "end"], ascending=[True, True, False])
    reached = table.groupby("query")["end"].cummax().groupby(table["query"]).shift(fill_value=0)
    table = table[table["end"] > reached]
    return table[["start", "end"]].assign(contig=np.array(list(queries))[table["query"]])


def _count_bases(contigs: Mapping[str, Codes], genomes: Iterable[Codes]) -> pd.DataFrame:
    """Each contig's `length`, `gap_bases` and `kmers`, and its `false_kmers`, which no genome holds."""
    true = np.sort(np.concatenate([hash_kmers(np.concatenate([codes, codes[: K - 1]])) for codes in genomes]))
    rows = []
    for name, codes in contigs.items():
        hashes = hash_kmers(codes)
        hashes = np.sort(hashes[hashes != NO_KMER])
        is_false = true.take(np.searchsorted(true, hashes), mode="clip") != hashes
        rows.append((name, len(codes), (codes == UNKNOWN).sum(), len(hashes), is_false.sum()))
    return pd.DataFrame(rows, columns=["contig", "length", "gap_bases", "kmers", "false_kmers"])


def compare_with_genomes(assembly: Path, references: Mapping[str, Codes], outdir: Path) -> None:
    """Write the three tables that `true_figures` reads."""
    contigs = {name: encode(bases) for name, bases in read_fasta(assembly)}
    twice_round = {name: np.tile(codes, 2) for name, codes in references.items()}
    write_table(shared_blocks(twice_round, contigs, outdir), outdir / f"{HELD}.tsv")
    write_table(shared_blocks(contigs, references, outdir), outdir / f"{CORRECT}.tsv")
    write_table(_count_bases(contigs, references.values()), outdir / f"{BASES}.tsv")


def _stretches_within(blocks: pd.DataFrame, scale: int) -> pd.Series:
    """By contig. No block lies within another, so its stretches are new unless they end in the one before."""
    first_end = np.maximum(blocks["start"] + scale - 1, blocks.groupby("contig")["end"].shift(fill_value=0))
    return (blocks["end"] - first_end).clip(lower=0).groupby(blocks["contig"]).sum()


def _held_share(blocks: pd.DataFrame, references: pd.DataFrame, scale: int) -> float:
    """A stretch starts at every base, and runs round the sequence's end. A sequence held whole holds all of its own."""
    lengths = references["length"]
    is_whole = (blocks["end"] - blocks["start"]).groupby(blocks["contig"]).max().reindex(
        lengths.index
    ) >= lengths - WHOLE_WITHIN
    first_round = blocks.assign(end=np.minimum(blocks["end"], blocks["contig"].map(lengths) + scale - 1))
    held = _stretches_within(first_round, scale).reindex(lengths.index, fill_value=0).mask(is_whole, lengths)
    return float(held @ references["weight"] / (lengths @ references["weight"]))


def true_figures(folder: Path, references: pd.DataFrame, contigs: Iterable[str] | None = None) -> dict[str, float]:
    """`score`, `accuracy`, `misassemblies` and `qv`, counting only these contigs, and references by their `weight`."""
    held, correct, bases = (read_table(folder / f"{name}.tsv") for name in (HELD, CORRECT, BASES))
    held = held[held["contig"].isin(references.index)]
    bases = bases if contigs is None else bases[bases["contig"].isin(list(contigs))]
    correct, lengths = correct[correct["contig"].isin(bases["contig"])], bases["length"].to_numpy()
    # Merqury's formula (Rhie and others, 2020), with the true genomes' k-mers in place of the reads'.
    wrong_share = 1 - (1 - bases["false_kmers"].sum() / bases["kmers"].sum()) ** (1 / K)
    held_share = np.mean([_held_share(held, references, scale) for scale in SCALES])
    intact = sum(_stretches_within(correct, scale).sum() for scale in SCALES)
    right = 100 * (1 - wrong_share)
    return {
        "score": right * (1 - bases["gap_bases"].sum() / lengths.sum()) * held_share,
        "accuracy": right * intact / max(sum(stretches_in(lengths, scale) for scale in SCALES), 1),
        "misassemblies": correct["contig"].duplicated().sum(),
        "qv": phred(wrong_share * lengths.sum(), lengths.sum()),
    }


def label_score(assembly: Path, genomes: Mapping[str, Path], outdir: Path) -> pd.DataFrame:
    """Write truth.tsv, with the figures that `asmaudit score` estimates."""
    references = {
        f"{genome}:{name}": encode(bases) for genome, fasta in genomes.items() for name, bases in read_fasta(fasta)
    }
    compare_with_genomes(assembly, references, outdir)
    table = pd.DataFrame(
        [true_figures(outdir, pd.DataFrame({"length": pd.Series(references).map(len), "weight": 1}))]
    ).round(2)
    write_table(table, outdir / outputs.TRUTH)
    return table
