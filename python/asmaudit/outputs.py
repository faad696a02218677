"""The names of result files."""

CONTIGS = "contigs.tsv"
BREAKPOINTS = "breakpoints.bed"
BINS = "bins.tsv"
BIN_CONTIGS = "bin_contigs.tsv"
ASSEMBLY = "assembly.tsv"
RANKING = "ranking.tsv"
SCAFFOLDS = "scaffolds.tsv"
ERRORS = "errors.gff"
TRUTH = "truth.tsv"
TRACKS = {name: f"{name}.bedgraph" for name in ("depth", "spanning_pairs", "clips", "stray_mates")}
STATS = "samtools_stats"
FAILED = "failed_samples.tsv"
EXPORTS = "exports"
DREP_EXPORT = f"{EXPORTS}/drep_genome_info.csv"
ENA_EXPORT = f"{EXPORTS}/ena_genomes.tsv"
# MultiQC never looks into a folder of this name. Anywhere else, it would credit CheckM2 with our figures.
CHECKM2_EXPORT = f"{EXPORTS}/multiqc_data/quality_report.tsv"
KEPT_BINS = "bins"
REMOVED_CONTIGS = "removed"
REMOVED_TABLE = "removed_contigs.tsv"
BIN_REPAIR = "bin_repair.tsv"
EVIDENCE = "evidence.npz"
REPAIRED = "repaired.fa"
DROPPED = "dropped.fa"
REPAIR_MAP = "repair.tsv"
FEATURES = "features.tsv"
BIN_FEATURES = "bin_features.tsv"
GROUP_FEATURES = "group_features.tsv"
BIN_GENES = "bin_genes.tsv"
EMBEDDINGS = "embeddings.tsv"
UMAP = "umap.png"
MISASSEMBLY_RANKING = "misassembly_ranking.tsv"
MAPPING_FOLDER = "mapping"
PIPELINE_INFO = "pipeline_info"
REPORT_FOLDER = "multiqc"
REPORT = f"{REPORT_FOLDER}/multiqc_report.html"
EVALDNA_RESULTS = (SCAFFOLDS, ERRORS)
# Of one sample, by the input that gives them. Only the first alignment file's statistics are named.
RESULTS_OF = {
    "assembly": (CONTIGS, BREAKPOINTS, ASSEMBLY),
    "reads": (*TRACKS.values(), f"{STATS}1.txt"),
    "bins": (BINS, BIN_CONTIGS),
}
SAMPLE_RESULTS = (*(name for names in RESULTS_OF.values() for name in names), *EVALDNA_RESULTS)
