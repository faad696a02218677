"""Simulated paired-end sequencing: we make the fragments, with a real library's flaws, and ART reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asmaudit.files import scratch
from asmaudit.inputs.bases import Codes, decode, encode, reverse_complement
from asmaudit.inputs.fasta import write_fasta
from asmaudit.programs import run_piped

# What each TruSeq mate reads once it has passed the end of a short fragment.
ADAPTERS = ("AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC", "AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT")
SHORTEST_INSERT = 60
BATCH = 20_000


@dataclass(frozen=True)
class Protocol:
    """`gc_bias` is the slope of log depth on GC fraction; `duplicates` and `chimeras` are shares of pairs.

    Long reads name their `platform`.
    """

    read_length: int
    insert_mean: float
    insert_sd: float
    gc_bias: float = 0.0
    duplicates: float = 0.0
    chimeras: float = 0.0
    platform: str = ""


@dataclass(frozen=True)
class Molecule:
    codes: Codes
    depth: float
    circular: bool


def _fragments(molecule: Molecule, protocol: Protocol, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Starts and sizes. Sizes follow a gamma distribution, which has the right skew of real libraries."""
    length = len(molecule.codes)
    count = round(molecule.depth * length / (2 * protocol.read_length))
    shape = (protocol.insert_mean / protocol.insert_sd) ** 2
    sizes = rng.gamma(shape, protocol.insert_mean / shape, 3 * count).astype(np.int64)
    sizes = sizes.clip(min(SHORTEST_INSERT, length), length)
    starts = rng.integers(0, length if molecule.circular else length - sizes + 1, len(sizes))
    gc_sum = np.cumsum(np.tile((molecule.codes == 1) | (molecule.codes == 2), 2))
    gc = (gc_sum[starts + sizes - 1] - gc_sum[starts]) / sizes
    # The Gumbel trick: a weighted draw without replacement.
    chosen = np.argsort(-protocol.gc_bias * gc - rng.gumbel(size=len(sizes)))[:count]
    duplicated = rng.random(count) < protocol.duplicates
    chosen[duplicated] = rng.choice(chosen, duplicated.sum())
    return starts[chosen], sizes[chosen]


def _amplicons(molecule: Molecule, protocol: Protocol, rng: np.random.Generator) -> Iterator[str]:
    """Error-free pairs, each as mate 1 followed by the reverse complement of mate 2."""
    cycles = np.arange(protocol.read_length)
    all_starts, all_sizes = _fragments(molecule, protocol, rng)
    for first in range(0, len(all_starts), BATCH):
        starts, sizes = all_starts[first : first + BATCH, None], all_sizes[first : first + BATCH, None]
        left = molecule.codes.take(starts + cycles, mode="wrap")
        right = reverse_complement(molecule.codes.take(starts + sizes - 1 - cycles[::-1], mode="wrap"))
        flipped = rng.random(starts.shape) < 0.5
        mates = [np.where(flipped, right, left), np.where(flipped, left, right)]
        for mate, adapter in zip(mates, ADAPTERS, strict=True):
            past_end = cycles >= sizes
            mate[past_end] = encode(adapter.ljust(protocol.read_length, "A"))[(cycles - sizes)[past_end]]
        chimeric = rng.random(len(starts)) < protocol.chimeras
        mates[1][chimeric] = rng.permutation(mates[1][chimeric])
        yield from map(decode, np.hstack([mates[0], reverse_complement(mates[1])]))


def simulate_reads(molecules: Sequence[Molecule], protocol: Protocol, seed: int, folder: Path) -> list[Path]:
    """Write reads_1.fq and reads_2.fq into `folder`."""
    rng = np.random.default_rng(seed)
    amplicons = (amplicon for molecule in molecules for amplicon in _amplicons(molecule, protocol, rng))
    profile = "HS25" if protocol.read_length <= 150 else "MSv3"
    with scratch(folder) as work:
        write_fasta(((f"r{number}", amplicon) for number, amplicon in enumerate(amplicons)), work / "pairs.fa")
        options = f"-ss {profile} -l {protocol.read_length} -rs {seed} -amp -p -f 1 -nf 0 -na -q -i pairs.fa -o reads_"
        run_piped(["art_illumina", *options.split()], cwd=work)
        return [(work / name).replace(folder / name) for name in ("reads_1.fq", "reads_2.fq")]
