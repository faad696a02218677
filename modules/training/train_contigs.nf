include { shellQuote } from '../shell'

process TRAIN_CONTIGS {
    label 'process_high'

    input:
    path samples, stageAs: 'dataset/*'
    val model
    tuple val(start), path(start_files, stageAs: 'contig_model')
    val seed

    output:
    path 'model'

    script:
    def args = task.ext.args ?: ''
    """
    asmaudit train contigs --dataset dataset --outdir model --model ${model} ${start ? "--start-from ${start}" : ''} \\
        --seed=${shellQuote(seed)} --threads ${task.cpus} ${args}
    """

    stub:
    """
    mkdir model
    """
}
