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
    "qv": _column("QV", "Phred-scaled rate of bases that the reads overrule. A reference would find more errors.", 1),
    "error_free_bases": _percentage("Error-free %", "Bases that 5 or more reads confirm and span", False),
    "scored_bases": _percentage("Scored %", "Share of the assembly in contigs with 5x or more", False),
    "unplaced_reads": _percentage("Unmapped %", "Reads that map nowhere in the assembly", False),
    "contigs": _column("Contigs", "Number of contigs"),
    "length": _column("Length", "Bases"),
    "n50": _column("N50", "Half of the bases are in contigs of this length or more"),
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
    "near_complete": _column("Near-complete bins", "Over 90% complete and under 5% contaminated", scale="Greens"),
    "completeness": _percentage("Completeness %", "Share of the dominant genome that the bin holds", "RdYlGn"),
    "completeness_range": _column("90% interval", "Of completeness"),
    "contamination": _percentage("Contamination %", "Other bases, as a share of that genome's length", "OrRd", 30),
    "contamination_range": _column("90% interval", "Of contamination"),
    "tier": _column("Tier", "MIMAG's thresholds, without its RNA gene criteria"),
    "status": _column("Status", "ok, or why there is no figure"),
}
