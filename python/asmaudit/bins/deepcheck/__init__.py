"""DeepCheck (Wei et al. 2024), built from its paper: a residual network on counts of KEGG orthologues (KOs)."""
