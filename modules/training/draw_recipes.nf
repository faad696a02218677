include { shellQuote } from '../shell'

// No stub: the rest of the run takes its shape from this step's real output.
process DRAW_RECIPES {
    input:
    path manifest, stageAs: 'manifest.tsv'
    path genome_dir, stageAs: 'corpus'
    val samples
    val seed

    output:
    path '*.json'

    script:
    """
    simulation_step.py draw manifest.tsv corpus --samples=${shellQuote(samples)} --seed=${shellQuote(seed)}
    """
}
