"""Fill the kernel cache while an image is built, by reading a one-read assembly."""

import tempfile
from pathlib import Path

from asmaudit.audit import audit_evidence

SEQUENCE = "ACGGTCATTG" * 10
SAM = f"""@SQ\tSN:c\tLN:100
mapped\t0\tc\t1\t60\t100M\t*\t0\t0\t{SEQUENCE}\t*
unmapped\t4\t*\t0\t0\t*\t*\t0\t0\t{SEQUENCE}\t*
"""

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "c.fa").write_text(f">c\n{SEQUENCE}\n")
    (folder / "c.sam").write_text(SAM)
    audit_evidence(folder / "c.fa", folder / "c.sam", folder)
