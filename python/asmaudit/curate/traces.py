"""The evidence around the surest breakpoints, as bedGraph tracks for IGV and for the report's pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asmaudit import outputs
from asmaudit.evidence.sample import OpenSample, open_sample
from asmaudit.evidence.scan import Window, read_window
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


def _trace(sample: OpenSample, contig: int, position: int) -> pd.DataFrame:
    length = int(sample.assembly.lengths[contig])
    start, end = max(position - REACH, 0) // BIN * BIN, min(position + REACH, length)
    seen = read_window(sample, Window(contig, start, end))
    tracks = empty_tracks(len(seen.codes))
    add_reads(tracks, seen.reads, seen.edits, seen.consensus)
    sum_ranges(tracks)
    starts = np.arange(start, end, BIN)
    table = pd.DataFrame(
        {name: tracks[(starts - seen.origin) // BIN][:, own].sum(axis=1) for name, own in TRACES.items()}
    )
    # Both mates of a pair are counted.
    table["spanning_pairs"] = (table["spanning_pairs"] + 1) // 2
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
