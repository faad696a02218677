import tarfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from asmaudit.bins.database import FILE_NAME
from asmaudit.bins.proteins import RESIDUES
from asmaudit.inputs.bases import encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads
from helpers import ROOT, asmaudit, random_bases, run


@dataclass
class Small:
    """`fasta` has one misjoin, in `chimera` at 15,000. `truth` has none. Both BAMs hold the same reads."""

    contigs: dict
    fasta: Path
    truth: Path
    reads: list
    bam: Path
    true_bam: Path


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    rng = np.random.default_rng(1)
    one, two, three = (random_bases(rng, 30_000) for _ in range(3))
    true = {"one": one, "two": two, "right": three}
    contigs = {
        "chimera": one[:15_000] + two[15_000:],
        "rest_of_one": one[15_000:],
        "rest_of_two": two[:15_000],
        "right": three,
        "short": random_bases(rng, 400),
        "unread": random_bases(rng, 2000),
    }
    write_fasta(contigs.items(), folder / "assembly.fa")
    write_fasta(true.items(), folder / "truth.fa")
    molecules = [Molecule(encode(sequence), 25, circular=False) for sequence in true.values()]
    molecules.append(Molecule(encode(random_bases(rng, 3000)), 2, circular=False))
    reads = simulate_reads(molecules, Protocol(150, 350, 50), 1, folder)
    for name in ("assembly", "truth"):
        map_reads(folder / f"{name}.fa", reads, folder / f"{name}.bam", "bowtie2")
    return Small(
        contigs, folder / "assembly.fa", folder / "truth.fa", reads, folder / "assembly.bam", folder / "truth.bam"
    )


@pytest.fixture(scope="session")
def genomes(tmp_path_factory):
    """The chromosomes of the demo's real genomes, by name."""
    folder = tmp_path_factory.mktemp("genomes")
    with tarfile.open(ROOT / "assets/demo/community.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return {path.stem: next(read_fasta(path))[1] for path in sorted(folder.glob("truth/*.fa"))}


@pytest.fixture(scope="session")
def bins(tmp_path_factory, genomes):
    """A small folder of bins: 40% of a genome, and an empty file."""
    folder = tmp_path_factory.mktemp("bins")
    genome = genomes["H_pylori_G27"]
    pieces = ((f"c{start}", genome[start : start + 10_000]) for start in range(0, len(genome), 25_000))
    write_fasta(pieces, folder / "part.1.fa.gz")
    (folder / "empty.fa").touch()
    return folder


@pytest.fixture(scope="session")
def full_run(tmp_path_factory, small, bins):
    """The results of `asmaudit run` from reads, with bins."""
    outdir = tmp_path_factory.mktemp("full_run")
    # Too long for a socket's path, as on many clusters.
    long_folder = tmp_path_factory.mktemp("t" * 200)
    mates = [word for mate in small.reads for word in ("--reads", mate)]
    asmaudit(
        "run",
        "--assembly",
        small.fasta,
        *mates,
        "--bins",
        bins,
        "--sample",
        "plain",
        "--outdir",
        outdir,
        env={"TMPDIR": str(long_folder)},
    )
    return outdir


@dataclass
class SmallDeepCheck:
    model: Path
    database: Path
    bins: Path
    options: list


@pytest.fixture(scope="session")
def deepcheck(tmp_path_factory):
    """A narrow DeepCheck trained on two random proteomes and a database of them, with bins of known quality."""
    folder, rng = tmp_path_factory.mktemp("deepcheck"), np.random.default_rng(0)
    proteins = [(f"p{number}", "".join(rng.choice(list(RESIDUES), 150))) for number in range(200)]
    write_fasta(((f"UniRef100_{name}~K{name[1:]:0>5}", text) for name, text in proteins), folder / "ko.faa")
    run("diamond", "makedb", "--in", folder / "ko.faa", "--db", folder / FILE_NAME)
    for name in ("a", "b"):
        write_fasta(proteins, folder / f"{name}.faa.gz")
    (folder / "m.tsv").write_text("id\tfamily\tkind\tsplit\na\ta\tproteome\ttrain\nb\tb\tproteome\tvalidation\n")
    bins = {"whole": proteins, "half": proteins[::2], "doubled": proteins + proteins[::4], "twice": proteins * 2}
    for name, records in (bins | {"empty": []}).items():
        write_fasta(records, folder / f"bins/{name}.faa")
    options = ["--model", "deepcheck", "--genomes", folder / "m.tsv", "--genome-dir", folder, "--threads", 1]
    options += ["--database", folder / FILE_NAME, "--workdir", folder / "work", "--width", 4]
    asmaudit("train", "bins", *options, "--bins", 20_000, "--outdir", folder / "model")
    return SmallDeepCheck(folder / "model", folder / FILE_NAME, folder / "bins", options)
