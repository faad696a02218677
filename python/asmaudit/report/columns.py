"""How each result column is shown in the report."""

from typing import Any


def _column(title: str, description: str, digits: int = 0, **style: Any) -> dict[str, Any]:
    return {"title": title, "description": description, "format": f"{{:,.{digits}f}}", "scale": False} | style


def _percentage(title: str, description: str, scale: str | bool, most: int = 100) -> dict[str, Any]:
    return _column(title, description, 1, min=0, max=most, scale=scale)


HEADERS = {
    "score": _percentage("Score", "0-100: how much of the true genome is held correctly and in long pieces", "RdYlGn"),
    "accuracy": _percentage("Accuracy", "0-100: how much of what was assembled is right, contiguity aside", "RdYlGn"),
    "misassemblies": _column("Misassemblies", "Expected number in contigs with 5x or more", 1, min=0, scale="OrRd"),
    "qv": _column("QV", "Phred-scaled estimate of the rate of wrong bases", 1),
    "error_free_bases": _percentage(
        "Error-free %", "Bases that 5 or more reads confirm and span. With EvalDNA, REAPR's figure.", False
    ),
    "scored_bases": _percentage("Scored %", "Share of the assembly in contigs with 5x or more", False),
    "unplaced_reads": _percentage("Unmapped %", "Reads that map nowhere in the assembly", False),
    "contigs": _column("Contigs", "Number of contigs"),
    "length": _column("Length", "Bases"),
    "n50": _column("N50", "Half of the bases are in contigs of this length or more"),
    "broken_n50": _column("Broken N50", "N50 after breaking contigs at their likely misassemblies"),
    "missing_bases": _column("Missing bases", "Sequence that the reads hold at about 5x and the assembly lacks"),
    "collapsed_bases": _column("Collapsed bases", "Copies of repeats that the depth shows to be missing"),
    "evaldna_raw": _column("EvalDNA, raw", "The forest's value, which means little outside its training range", 1),
    "behind_by": _column("Behind by", "What costs it most, against the best of its group"),
    "depth": _column("Depth", "Mean read depth", 1),
    "rank": _column("Rank", "By score, among assemblies of the same reads"),
    "compare": _column("Group", "The sample sheet's compare value"),
    "flagged": _column("Flagged contigs", "Contigs that the model calls misassembled", min=0, scale="OrRd"),
    "misassembled_contigs": _percentage("Misassembled %", "Mean probability of the judged contigs", "OrRd", 20),
    "probability": _column(
        "Probability",
        "That the contig is misassembled (ResMiCo's score is not calibrated)",
        3,
        min=0,
        max=1,
        scale="OrRd",
    ),
    "start": _column("Breakpoint", "The likeliest one's position, counted from 0"),
    "kind": _column("Kind", "relocation: a jump under 1 kb; inversion; misjoin: any other"),
    "bins": _column("Bins", "Number of bins"),
    "in_bins": _column("Bins", "The bins that hold it"),
    "high": _column("High-quality bins", "MIMAG's high tier, RNA genes included", scale="Greens"),
    "near_complete": _column(
        "Near-complete bins", "As complete and clean as those, but short of RNA genes", scale="Greens"
    ),
    "medium": _column("Medium bins", "Others that are 50% complete or more and under 10% contaminated", scale="Blues"),
    "rrnas": _column("rRNAs", "Those found whole"),
    "trnas": _column("tRNAs", "Amino acids that have one. MIMAG asks for 18."),
    "foreign_contigs": _column("Foreign contigs", "Likelier than not from another genus", min=0, scale="OrRd"),
    "flagged_contigs": _column("Misassembled contigs", "Flagged by the contig model", min=0, scale="OrRd"),
    "variants_per_kb": _column(
        "Variants per kb", "Sites with a second allele in the reads. From 1, strains are mixed.", 1
    ),
    "completeness": _percentage("Completeness %", "Share of the dominant genome that the bin holds", "RdYlGn"),
    "completeness_range": _column("90% interval", "Of completeness"),
    "contamination": _percentage("Contamination %", "Other bases, as a share of that genome's length", "OrRd", 30),
    "contamination_range": _column("90% interval", "Of contamination"),
    "tier": _column("Tier", "MIMAG's. Near-complete is high but for the RNA genes."),
    "caution": _column("Caution", "Why its completeness is less sure than the interval says"),
    "status": _column("Status", "ok, or why there is no figure"),
}
