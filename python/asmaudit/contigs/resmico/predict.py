"""Scoring contigs as ResMiCo does: in chunks of 20 kb, of which the worst counts."""

from contextlib import closing
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from asmaudit.contigs.resmico.features import Thinned, thin
from asmaudit.contigs.resmico.model import ResmicoModel
from asmaudit.contigs.resmico.network import EMBEDDING, RECEPTIVE_FIELD, STRIDE, Network, output_length
from asmaudit.contigs.results import ContigResults, contig_table, statuses
from asmaudit.errors import OutsideDomainError
from asmaudit.evidence.sample import OpenSample
from asmaudit.parallel import batched_by_size, ordered_map
from asmaudit.progress import progress
from asmaudit.tables import BED_COLUMNS, OK

CHUNK, CHUNK_STEP, SHORTEST_LAST_CHUNK = 20_000, 19_500, 5000
FLAG_SCORE = 0.8
BATCH_BASES = 100_000
PIECE_OUTPUTS = 2048


class Chunk(NamedTuple):
    contig: Thinned
    start: int
    end: int


def chunk_ranges(length: int) -> list[tuple[int, int]]:
    starts = range(0, max(length - CHUNK, 0) + CHUNK_STEP, CHUNK_STEP)
    return [(max(min(start, length - SHORTEST_LAST_CHUNK), 0), min(start + CHUNK, length)) for start in starts]


def check_inserts(sample: OpenSample, model: ResmicoModel) -> None:
    low, high = model.inserts
    for reader, library in zip(sample.readers, sample.libraries, strict=True):
        if not low <= library.insert_median <= high:
            found = (
                f"inserts of {library.insert_median} bp"
                if library.insert_median
                else "single-end reads, or inserts of an unusual size"
            )
            raise OutsideDomainError(
                f"{reader.alignments.source}: has {found}, and this ResMiCo model holds only for pairs with inserts "
                f"of {low}-{high} bp. Use the default model."
            )


def thin_contigs(sample: OpenSample, threads: int) -> list[Thinned]:
    count = len(sample.assembly.names)
    with closing(ordered_map(lambda contig: thin(sample, contig), range(count), threads)) as thinned:
        return list(progress(thinned, "Thinning reads", count))


def contig_rows(sample: OpenSample, contigs: list[Thinned]) -> pd.DataFrame:
    depths = [contig.depth for contig in contigs]
    return pd.DataFrame({"contig": sample.assembly.names, "length": sample.assembly.lengths, "depth": depths})


def judged(sample: OpenSample, contigs: list[Thinned]) -> list[Thinned]:
    return list(compress(contigs, statuses(contig_rows(sample, contigs)) == OK))


@torch.inference_mode()
def embed_chunks(network: Network, chunks: list[np.ndarray]) -> torch.Tensor:
    """Chunks are laid end to end and cut into equal pieces, which needs no padding and only one shape of kernel."""
    starts = np.cumsum([0, *(-(-len(chunk) // STRIDE) for chunk in chunks)])
    step = PIECE_OUTPUTS * STRIDE
    overlap = RECEPTIVE_FIELD - STRIDE
    tape = np.zeros((-(-starts[-1] // PIECE_OUTPUTS) * step + overlap, chunks[0].shape[1]), np.float32)
    for start, chunk in zip(STRIDE * starts, chunks, strict=False):
        tape[start : start + len(chunk)] = chunk
    inputs = torch.from_numpy(tape).to(next(network.parameters()).device)
    pieces = inputs.unfold(0, step + overlap, step).transpose(1, 2)
    # One at a time stays in a CPU's cache.
    groups = torch.split(pieces, len(pieces) if inputs.is_cuda else 1)
    outputs = torch.cat([network.positions(group) for group in groups]).flatten(0, 1)
    spans = zip(starts, chunks, strict=False)
    return torch.stack([outputs[start : start + output_length(len(chunk))].mean(0) for start, chunk in spans])


@dataclass(frozen=True)
class Scored:
    """`embeddings` has each contig's mean over its chunks, and NaN where it was not judged."""

    results: ContigResults
    embeddings: np.ndarray


def score_contigs(sample: OpenSample, model: ResmicoModel, device: torch.device, threads: int = 1) -> Scored:
    """Runs on `threads` of its own, so PyTorch should be held to one."""
    check_inserts(sample, model)
    contigs = thin_contigs(sample, threads)
    network = model.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def run(batch: list[Chunk]) -> tuple[list[int], np.ndarray, np.ndarray]:
        embedded = embed_chunks(network, [contig.features(start, end, model.features) for contig, start, end in batch])
        chunk_scores = network.head(embedded).sigmoid()[:, 0]
        return [chunk.contig.contig for chunk in batch], chunk_scores.cpu().numpy(), embedded.cpu().numpy()

    scores, chunks = np.zeros(len(contigs)), np.zeros((len(contigs), 1), np.float32)
    embeddings = np.zeros((len(contigs), EMBEDDING), np.float32)
    pieces = (Chunk(contig, *span) for contig in judged(sample, contigs) for span in chunk_ranges(contig.length))
    batches = list(batched_by_size(pieces, lambda chunk: chunk.end - chunk.start, BATCH_BASES))
    with closing(ordered_map(run, batches, threads)) as results:
        for numbers, chunk_scores, embedded in progress(results, "Running ResMiCo", len(batches)):
            np.maximum.at(scores, numbers, chunk_scores)
            np.add.at(embeddings, numbers, embedded)
            np.add.at(chunks, numbers, 1)
    rows = contig_rows(sample, contigs)
    table = contig_table(rows, scores, FLAG_SCORE, statuses(rows))
    return Scored(
        ContigResults(table, pd.DataFrame(columns=BED_COLUMNS)), embeddings / np.where(chunks, chunks, np.nan)
    )
