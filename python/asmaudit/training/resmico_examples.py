"""ResMiCo's features of labelled contigs, kept on disk beside each BAM because they take 52 bytes a base."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asmaudit.contigs.resmico.features import ALL_FEATURES, channels_of
from asmaudit.contigs.resmico.predict import CHUNK, judged, thin_contigs
from asmaudit.evidence.sample import open_sample
from asmaudit.files import atomic
from asmaudit.tables import read_table, write_table
from asmaudit.training.dataset import Case
from asmaudit.training.recipes import END_TO_END

_CHANNELS = len(channels_of(ALL_FEATURES))


@dataclass(frozen=True)
class Example:
    """One contig: (bases, channels of ALL_FEATURES), and the positions of its breakpoints."""

    features: np.ndarray
    breakpoints: np.ndarray

    def crop(self, rng: np.random.Generator) -> np.ndarray:
        """At most CHUNK bases, at random, but holding a breakpoint if the contig has any."""
        low, high = 0, max(len(self.features) - CHUNK, 0)
        if len(self.breakpoints):
            breakpoint = rng.choice(self.breakpoints)
            low, high = np.clip([breakpoint - 0.95 * CHUNK, breakpoint - 0.05 * CHUNK], 0, high).astype(int)
        start = rng.integers(low, high + 1)
        return self.features[start : start + CHUNK]


def _write_features(case: Case, folder: Path) -> None:
    with open_sample(case.assembly, [case.bam], folder, threads=1) as sample:
        contigs = judged(sample, thin_contigs(sample, threads=1))
        with (folder / "features.f16").open("wb") as store:
            for contig in contigs:
                for start in range(0, contig.length, CHUNK):
                    features = contig.features(start, min(start + CHUNK, contig.length), ALL_FEATURES)
                    store.write(features.astype(np.float16).tobytes())
    write_table(case.evidence.contigs.iloc[[contig.contig for contig in contigs]], folder / "contigs.tsv")


def read_examples(case: Case) -> list[Example]:
    """None, unless Bowtie2 mapped the case end to end."""
    if case.mapping not in END_TO_END:
        return []
    folder = case.bam.with_suffix(".resmico")
    if not folder.exists():
        with atomic(folder) as partial:
            _write_features(case, partial)
    contigs, breakpoints = read_table(folder / "contigs.tsv"), case.labels("breakpoints")
    if contigs.empty:
        return []
    store = np.memmap(folder / "features.f16", np.float16, "r").reshape(-1, _CHANNELS)
    places = ((breakpoints["start"] + breakpoints["end"]) // 2).groupby(breakpoints["contig"]).agg(list)
    return [
        Example(features, np.array(places.get(name, [])))
        for name, features in zip(
            contigs["contig"], np.split(store, contigs["length"].cumsum().tolist()[:-1]), strict=True
        )
    ]
