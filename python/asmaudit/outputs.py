"""The names of result files."""

CONTIGS = "contigs.tsv"
BREAKPOINTS = "breakpoints.bed"
BINS = "bins.tsv"
ASSEMBLY = "assembly.tsv"
RANKING = "ranking.tsv"
EVIDENCE = "evidence.npz"
REPORT = "multiqc/multiqc_report.html"
