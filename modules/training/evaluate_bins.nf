process EVALUATE_BINS {
    label 'makes_model'
    label 'process_medium'
    label 'process_gpu'

    input:
    path manifest, stageAs: 'manifest.tsv'
    path genome_dir, stageAs: 'corpus'
    path database, stageAs: 'database.dmnd'
    path model
    val device

    output:
    path 'evaluation'

    script:
    """
    asmaudit evaluate bins --genomes manifest.tsv --genome-dir corpus --model ${model} --outdir evaluation \\
        ${database ? '--database database.dmnd' : ''} --device ${device} --threads ${task.cpus}
    """

    stub:
    """
    mkdir evaluation
    """
}
