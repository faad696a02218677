"""Fill the kernel cache while an image is built, by auditing a tiny assembly with every model."""

import tempfile
from pathlib import Path

import numpy as np

from asmaudit.audit import audit_contigs, audit_score
from asmaudit.inputs.bases import decode
from asmaudit.mapping import map_reads
from asmaudit.training.long_sequencing import simulate_long_reads
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads

with tempfile.TemporaryDirectory() as name:
    folder, genome = Path(name), np.random.default_rng(0).integers(4, size=30_000, dtype=np.uint8)
    fasta, bam = folder / "a.fa", folder / "a.bam"
    fasta.write_text(f">c\n{decode(genome[:20_000])}\n")
    molecules = [Molecule(genome, 20, False)]
    map_reads(fasta, simulate_reads(molecules, Protocol(100, 350, 30), 1, folder), bam, "bowtie2")
    audit_score(fasta, bam, folder)
    audit_score(fasta, bam, folder / "evaldna", model="evaldna")
    audit_contigs(fasta, bam, folder, model="resmico")
    long_reads = simulate_long_reads(molecules, Protocol(4000, 0, 0, chimeras=0.5, platform="nanopore"), 1, folder)
    map_reads(fasta, long_reads, folder / "long.bam", "nanopore")
    audit_score(fasta, [bam, folder / "long.bam"], folder)
