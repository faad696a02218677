#!/usr/bin/env python3
"""Rebuild assets/demo/community.tar.xz from the genomes in Debian's ragout-examples."""

import lzma
import tarfile
from pathlib import Path

import pandas as pd

from asmaudit.cli.runner import run_step
from asmaudit.files import atomic, scratch
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.tables import read_table, write_table
from asmaudit.training.assemblers import assemble
from asmaudit.training.demo import ASSEMBLERS, BINNED_ASSEMBLY, DEPTHS, demo_reads
from asmaudit.training.labels import label_assembly

FOLDERS = {"H_pylori": "H.Pylori", "S_aureus": "S.Aureus", "V_cholerae": "V.Cholerae"}
STRAY_BASES = 250_000


def choose_bins(alignments: pd.DataFrame, lengths: pd.Series) -> pd.DataFrame:
    """Bins made from the truth, so that the demo has a good, a partial and a contaminated one."""
    longest = alignments.assign(size=alignments["end"] - alignments["start"]).sort_values("size", kind="stable")
    genomes = longest.drop_duplicates("contig", keep="last").set_index("contig")["reference"].str.split(":").str[0]
    species = genomes.str.rsplit("_", n=1).str[0].sort_index()
    bins = species.map({"S_aureus": "good", "V_cholerae": "partial", "H_pylori": "contaminated"})
    partial = lengths[bins.index[bins == "partial"]]
    bins[partial.index[partial.cumsum() <= STRAY_BASES]] = "contaminated"
    return bins.rename("bin").reset_index()


def main(examples: Path = Path("/usr/share/doc/ragout/examples"), threads: int = 1) -> None:
    archive = Path(__file__).parent.parent / "assets/demo/community.tar.xz"
    with scratch(archive.parent) as work:
        genomes = {genome: work / f"truth/{genome}.fa" for genome in DEPTHS}
        for genome, fasta in genomes.items():
            species, strain = genome.rsplit("_", 1)
            write_fasta(read_fasta(examples / FOLDERS[species] / "references" / f"{strain}.fasta.gz"), fasta)
        reads = demo_reads(genomes, work)
        members = list(genomes.values())
        for assembler in ASSEMBLERS:
            fasta, truth = work / f"{assembler}.fa", work / f"truth/{assembler}_breakpoints.tsv"
            # Shorter contigs would only swell the archive.
            write_fasta(
                (record for record in assemble(assembler, reads, fasta.parent, threads) if len(record[1]) >= 500), fasta
            )
            write_table(label_assembly(fasta, genomes, work / assembler, threads), truth)
            members += [fasta, truth]
        lengths = pd.Series({name: len(contig) for name, contig in read_fasta(work / f"{BINNED_ASSEMBLY}.fa")})
        write_table(
            choose_bins(read_table(work / BINNED_ASSEMBLY / "alignments.tsv"), lengths), work / "contig_bins.tsv"
        )
        with (
            atomic(archive) as partial,
            lzma.open(partial, "wb", preset=9 | lzma.PRESET_EXTREME) as stream,
            tarfile.open(fileobj=stream, mode="w") as tar,
        ):
            for member in [*members, work / "contig_bins.tsv"]:
                tar.add(member, str(member.relative_to(work)))


if __name__ == "__main__":
    run_step(main)
