"""Fill the kernel cache while an image is built, by auditing a tiny assembly with every model."""

import tempfile
from pathlib import Path

import numpy as np

from asmaudit.audit import audit_contigs, audit_score
from asmaudit.inputs.bases import decode
from asmaudit.mapping import map_reads
from asmaudit.training.sequencing import Molecule, Protocol, simulate_reads

with tempfile.TemporaryDirectory() as name:
    folder, genome = Path(name), np.random.default_rng(0).integers(4, size=30_000, dtype=np.uint8)
    fasta, bam = folder / "a.fa", folder / "a.bam"
    fasta.write_text(f">c\n{decode(genome[:20_000])}\n")
    map_reads(fasta, simulate_reads([Molecule(genome, 20, False)], Protocol(100, 400, 40), 1, folder), bam)
    audit_score(fasta, bam, folder)
    audit_score(fasta, bam, folder, model="evaldna")
    audit_contigs(fasta, bam, folder, model="resmico")
