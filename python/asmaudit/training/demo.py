"""The demo: real genomes and their assemblies come from an archive, and the reads are simulated again from a seed."""

import tarfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from asmaudit.files import atomic
from asmaudit.inputs.bases import encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads

# Changing any of these three parts the reads from the stored assemblies: run scripts/build_demo.py again.
DEPTHS = {"H_pylori_G27": 9, "H_pylori_Puno120": 4, "S_aureus_N315": 8.5, "V_cholerae_O395": 2.5}
PROTOCOL = Protocol(read_length=150, insert_mean=350, insert_sd=60)
SEED = 2027
ASSEMBLERS = ("megahit", "metaspades")
BINNED_ASSEMBLY = "megahit"


def demo_reads(genomes: Mapping[str, Path], folder: Path) -> list[Path]:
    molecules = [
        Molecule(encode(sequence), depth, circular=True)
        for genome, depth in DEPTHS.items()
        for _, sequence in read_fasta(genomes[genome])
    ]
    return simulate_reads(molecules, PROTOCOL, SEED, folder)


def unpack_demo(archive: Path, outdir: Path) -> None:
    """Write the new folder `outdir`: samplesheet.csv and all that it names, and the truth."""
    with atomic(outdir) as folder:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        reads = demo_reads({genome: folder / f"truth/{genome}.fa" for genome in DEPTHS}, folder)
        contigs = dict(read_fasta(folder / f"{BINNED_ASSEMBLY}.fa"))
        for name, members in pd.read_csv(folder / "contig_bins.tsv", sep="\t").groupby("bin"):
            write_fasta(((contig, contigs[contig]) for contig in members["contig"]), folder / f"bins/{name}.fa")
        sheet = pd.DataFrame(
            {
                "sample": assembler,
                "assembly": f"{assembler}.fa",
                "fastq_1": reads[0].name,
                "fastq_2": reads[1].name,
                "bins": "bins" if assembler == BINNED_ASSEMBLY else "",
                "compare": "demo",
            }
            for assembler in ASSEMBLERS
        )
        sheet.to_csv(folder / "samplesheet.csv", index=False)
