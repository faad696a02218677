process SIMULATE_READS {
    tag "${name}"
    label 'process_low'

    input:
    tuple val(name), path(recipe)
    path manifest, stageAs: 'manifest.tsv'
    path genome_dir, stageAs: 'corpus'

    output:
    tuple val(name), path('reads'), emit: reads
    tuple val(name), path('genomes'), emit: genomes
    tuple val(name), path('{genomes,references}.tsv'), emit: tables

    script:
    """
    simulation_step.py sequence ${recipe} manifest.tsv corpus
    """

    stub:
    """
    mkdir reads genomes
    touch genomes.tsv references.tsv
    """
}
