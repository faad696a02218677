import pytest

from asmaudit.errors import AuditError
from asmaudit.inputs.mag import import_mag
from asmaudit.inputs.samplesheet import read_rows
from helpers import asmaudit

SHEET = """sample,run,group,short_reads_1,short_reads_2,short_reads_platform
gut,1,0,a_1.fq.gz,a_2.fq.gz,ILLUMINA
gut,2,0,b_1.fq.gz,b_2.fq.gz,ILLUMINA
gut_2,1,0,s3://bucket/c_1.fq.gz,,ILLUMINA
"""
FILES = """Assembly/MEGAHIT/MEGAHIT-gut.contigs.fa.gz
Assembly/MEGAHIT/QC/gut/MEGAHIT-gut-gut.bam
Assembly/MEGAHIT/QC/gut/MEGAHIT-gut-gut_2.bam
Assembly/MEGAHIT/MEGAHIT-gut_2.contigs.fa.gz
Assembly/SPAdes/SPAdes-group-0.contigs.fa.gz
Assembly/SPAdes/SPAdes-group-0.scaffolds.fa.gz
Assembly/SPAdes/QC/group-0/SPAdes-group-0-gut_2.bam
GenomeBinning/CONCOCT/bins/MEGAHIT-CONCOCT-gut_2.fa.gz
GenomeBinning/CONCOCT/bins/MEGAHIT-CONCOCT-gut_2_0.fa.gz
GenomeBinning/DASTool/bins/SPAdes-MaxBin2Refined-group-0.001_sub.fa
GenomeBinning/MetaBAT2/bins/SPAdesHybrid-MetaBAT2-gut.1.fa.gz
GenomeBinning/MetaBAT2/unbinned/MEGAHIT-MetaBAT2-gut.unbinned.1.fa.gz"""


def test_a_mag_run_becomes_a_sample_sheet(tmp_path):
    for name in FILES.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "reads.csv").write_text(SHEET)
    asmaudit("import-mag", tmp_path, tmp_path / "reads.csv", "--output", tmp_path / "sheet.csv")
    rows, faults = read_rows(tmp_path / "sheet.csv")
    found = {}
    for row in rows:
        for column in ("assembly", "fastq_1", "bam", "coverage_bam", "bins"):
            if row.cells[column]:
                found.setdefault(row.cells["sample"], []).append(f"{column}={row.cells[column].rpartition('/')[2]}")
    assert not faults
    assert {sample: " ".join(cells) for sample, cells in found.items()} == {
        "MEGAHIT-gut": "assembly=MEGAHIT-gut.contigs.fa.gz bam=MEGAHIT-gut-gut.bam "
        "coverage_bam=MEGAHIT-gut-gut_2.bam bins=MEGAHIT-CONCOCT-gut_2.fa.gz",
        "MEGAHIT-gut_2": "assembly=MEGAHIT-gut_2.contigs.fa.gz fastq_1=c_1.fq.gz bins=MEGAHIT-CONCOCT-gut_2_0.fa.gz",
        "SPAdes-group-0": "assembly=SPAdes-group-0.scaffolds.fa.gz fastq_1=a_1.fq.gz fastq_1=b_1.fq.gz "
        "bam=SPAdes-group-0-gut_2.bam bins=SPAdes-MaxBin2Refined-group-0.001_sub.fa",
        "SPAdesHybrid-gut": "bins=SPAdesHybrid-MetaBAT2-gut.1.fa.gz",
    }
    with pytest.raises(AuditError, match="exists already"):
        import_mag(tmp_path, tmp_path / "reads.csv", tmp_path / "reads.csv")
    with pytest.raises(AuditError, match="holds no assembly or bin"):
        import_mag(tmp_path / "Assembly", tmp_path / "reads.csv", tmp_path / "new.csv")
