"""The evidence around the surest breakpoints, as bedGraph tracks for IGV and for the report's pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.evidence.consensus import Consensus
from asmaudit.evidence.long_windows import REACHES, count_spanning
from asmaudit.evidence.reads import Edits
from asmaudit.evidence.sample import OpenSample, open_sample
from asmaudit.evidence.seen import Window, read_window
from asmaudit.evidence.tracks import BIN, Track, add_reads, empty_tracks, sum_ranges
from asmaudit.tables import write_bedgraph

MOST_TRACED = 200
REACH = 1000
TRACES = {
    "depth": [Track.DEPTH],
    "spanning_pairs": [Track.FRAGMENTS],
    "clips": [Track.CLIP_LEFT, Track.CLIP_RIGHT],
    "stray_mates": [Track.STRAY_LEFT, Track.STRAY_RIGHT],
}


def _short_traces(reads: np.ndarray, edits: Edits, consensus: Consensus, starts: np.ndarray) -> pd.DataFrame:
    tracks = empty_tracks(len(consensus.calls))
    add_reads(tracks, reads, edits, consensus)
    sum_ranges(tracks)
    table = pd.DataFrame({name: tracks[starts // BIN][:, own].sum(axis=1) for name, own in TRACES.items()})
    # Both mates of a pair are counted.
    return table.assign(spanning_pairs=(table["spanning_pairs"] + 1) // 2)


def _long_traces(pieces: np.ndarray, consensus: Consensus, starts: np.ndarray, contig: tuple[int, int]) -> pd.DataFrame:
    """A long read spans as a pair does, and strays where it goes on elsewhere."""

    def counted(is_wanted: np.ndarray) -> np.ndarray:
        return np.histogram(pieces["edge"][is_wanted], np.append(starts, starts[-1] + BIN))[0]

    tracks = [consensus.depth[starts], count_spanning(pieces, starts, REACHES[0], contig)]
    tracks += [counted(pieces["clip"] > 0), counted((pieces["onward"] > 0) | (pieces["jump"] != 0))]
    return pd.DataFrame(dict(zip(TRACES, tracks, strict=True)))


def _trace(sample: OpenSample, contig: int, position: int) -> pd.DataFrame:
    length = int(sample.assembly.lengths[contig])
    start, end = max(position - REACH, 0) // BIN * BIN, min(position + REACH, length)
    seen = read_window(sample, Window(contig, start, end))
    starts = np.arange(start, end, BIN)
    table = pd.DataFrame(0, range(len(starts)), list(TRACES))
    if seen.short:
        table += _short_traces(*seen.short, starts - seen.origin)
    if seen.long:
        table += _long_traces(seen.long[0].pieces, seen.long[1], starts - seen.origin, seen.bounds[2:])
    return table.assign(contig=sample.assembly.names[contig], start=starts, end=np.minimum(starts + BIN, length))


def trace_breakpoints(
    fasta: Path, bams: Sequence[Path], breakpoints: pd.DataFrame, outdir: Path, prefix: str = "", threads: int = 1
) -> None:
    tables = [pd.DataFrame(columns=["contig", "start", "end", *TRACES])]
    if len(breakpoints):
        with open_sample(fasta, bams, outdir, threads) as sample:
            numbers = {name: number for number, name in enumerate(sample.assembly.names)}
            surest = breakpoints.nlargest(MOST_TRACED, "score")
            tables = [_trace(sample, numbers[name], start) for name, start in surest[["contig", "start"]].to_numpy()]
    traced = pd.concat(tables).drop_duplicates(["contig", "start"]).sort_values(["contig", "start"])
    for name in TRACES:
        write_bedgraph(traced, name, outdir / (prefix + outputs.TRACKS[name]))
