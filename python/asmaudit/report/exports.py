"""bins.tsv in the layouts that other tools read. Bins without a figure are left out, since none of them takes NA."""

from pathlib import Path

import pandas as pd

from asmaudit import __version__, outputs
from asmaudit.bins.results import has_rna_genes
from asmaudit.files import atomic
from asmaudit.tables import OK, write_table


def _unique_names(bins: pd.DataFrame) -> pd.Series:
    """A bin's own name, with its sample and binner in front only where two bins share one."""
    owners = bins.reindex(columns=["sample", "binner"]).astype(object).fillna("NA").to_numpy()
    prefixes = pd.Series(["".join(f"{name}_" for name in row if name != "NA") for row in owners], bins.index, str)
    return prefixes.where(bins["bin"].duplicated(keep=False), "") + bins["bin"]


def _checkm2(bins: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    counts = bins[["genetic_code", "n50", "length", "genes", "contigs", "longest_contig"]].astype("Int64")
    return pd.DataFrame(
        {
            "Name": names,
            "Completeness": bins["completeness"],
            "Contamination": bins["contamination"],
            "Completeness_Model_Used": "asmaudit",
            "Translation_Table_Used": counts["genetic_code"],
            "Coding_Density": (bins["coding_density"] / 100).round(3),
            "Contig_N50": counts["n50"],
            "Average_Gene_Length": bins["gene_length"],
            "Genome_Size": counts["length"],
            "GC_Content": (bins["gc"] / 100).round(2),
            "Total_Coding_Sequences": counts["genes"],
            "Total_Contigs": counts["contigs"],
            "Max_Contig_Length": counts["longest_contig"],
            "Additional_Notes": "Estimated by asmaudit, not by CheckM2",
        }
    )


def write_exports(bins: pd.DataFrame, outdir: Path) -> None:
    names, is_judged = _unique_names(bins), bins["status"] == OK
    bins, names = bins[is_judged], names[is_judged]
    write_table(_checkm2(bins, names), outdir / outputs.CHECKM2_EXPORT)
    # dRep goes by file names, and a bin of the same name from elsewhere must not lend its figures.
    files = names + pd.Series([file[len(name) :] for name, file in bins[["bin", "file"]].to_numpy()], bins.index, str)
    with atomic(outdir / outputs.DREP_EXPORT) as partial:
        pd.concat([files.rename("genome"), bins[["completeness", "contamination"]]], axis=1).to_csv(
            partial, index=False
        )
    ena = {
        "genome_name": names,
        "genome_path": files,
        "stats_generation_software": f"asmaudit_v{__version__}",
        "completeness": bins["completeness"],
        "contamination": bins["contamination"],
        "genome_coverage": bins.get("depth"),
        "rRNA_presence": has_rna_genes(bins),
    }
    write_table(pd.DataFrame(ena), outdir / outputs.ENA_EXPORT)
