"""The commands that the manual shows."""

import gzip
import re
import shlex
import shutil

import pytest
import typer.main

from asmaudit.audit import audit_contigs
from asmaudit.cli import app
from asmaudit.inputs.bases import encode
from asmaudit.inputs.fasta import read_fasta, write_fasta
from asmaudit.mapping import map_reads
from asmaudit.training.long_sequencing import simulate_long_reads
from asmaudit.training.sequencing import Molecule, Protocol
from helpers import ROOT, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need a corpus, a data set or a table of the reader's own, and the training tests run them on small ones.
NEEDS_MORE = re.compile(r"DATASET|MANIFEST|rows\.tsv|--model wide")


def commands_in(page, *programs):
    blocks = "".join(page.read_text().split("```")[1::2]).replace("\\\n", " ")
    return [line for line in blocks.splitlines() if line.startswith(programs)]


@pytest.mark.parametrize("line", [line for page in PAGES for line in commands_in(page, "asmaudit ")])
def test_a_command_shown_has_real_options_and_all_that_it_needs(line):
    command, words = typer.main.get_command(app), shlex.split(line, comments=True)[1:]
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert not command.make_context("asmaudit", words).args


@pytest.fixture
def readers_folder(small, bins, tmp_path):
    """Small inputs under the names that the manual uses."""
    # Enough contigs for a UMAP.
    pieces = [(f"{name}{at}", bases[at : at + 9000]) for name, bases in read_fasta(small.truth) for at in (0, 10_000)]
    write_fasta(pieces, tmp_path / "contigs.fa")
    map_reads(tmp_path / "contigs.fa", small.reads, tmp_path / "reads.bam", "bowtie2")
    copies = {"assembly.fa": small.fasta, "reference.fa": small.truth, "R1.fq": small.reads[0], "R2.fq": small.reads[1]}
    for name, source in copies.items():
        shutil.copyfile(source, tmp_path / name)
    shutil.copytree(bins, tmp_path / "bins")
    molecule = Molecule(encode(small.contigs["right"]), 10, circular=False)
    [long_reads] = simulate_long_reads([molecule], Protocol(3000, 0, 0, platform="hifi"), 1, tmp_path / "long")
    mag_assembly = "mag_results/Assembly/MEGAHIT/MEGAHIT-gut.contigs.fa"
    (tmp_path / mag_assembly).parent.mkdir(parents=True)
    packed = {"R1.fq": small.reads[0], "R2.fq": small.reads[1], "reads.fq": long_reads, mag_assembly: small.fasta}
    for name, source in packed.items():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(source.read_bytes(), 1))
    for name, text in {
        "samplesheet.csv": "sample,assembly,fastq_1,fastq_2\ngut,contigs.fa,R1.fq,R2.fq\n",
        "mag_samplesheet.csv": "sample,group,short_reads_1,short_reads_2\ngut,0,R1.fq.gz,R2.fq.gz\n",
        "phyla.tsv": "bin\tgroup\npart.1\tCampylobacterota\nempty\tnone\n",
        "ko_list.tsv": "K00001\talcohol dehydrogenase\n",
    }.items():
        (tmp_path / name).write_text(text)
    for name in ("out_k21", "out_k55", "out_k99"):
        audit_contigs(small.fasta, small.bam, tmp_path / name)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", "docs/usage.md", "docs/resmico.md", "docs/evaldna.md"])
def test_a_pages_commands_run_in_their_order(name, readers_folder):
    environment = {"NXF_HOME": str(readers_folder / "home"), "NXF_OFFLINE": "true"}
    for line in commands_in(ROOT / name, "asmaudit ", "nextflow "):
        if not NEEDS_MORE.search(line):
            words = [ROOT if word == "." else word for word in shlex.split(line, comments=True)]
            run(*words, cwd=readers_folder, env=environment)
            if "--outdir" in words:
                assert any((readers_folder / words[words.index("--outdir") + 1]).iterdir()), line
