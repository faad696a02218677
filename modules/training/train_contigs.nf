include { shellQuote } from '../shell'

process TRAIN_CONTIGS {
    label 'makes_model'
    label 'process_high'
    label 'process_gpu'

    input:
    path samples, stageAs: 'dataset/*'
    val model
    tuple val(start), path(start_files, stageAs: 'contig_model')
    val seed
    val device

    output:
    path 'model'

    script:
    def args = task.ext.args ?: ''
    """
    asmaudit train contigs --dataset dataset --outdir model --model ${model} ${start ? "--start-from ${start}" : ''} \\
        --seed=${shellQuote(seed)} --device ${device} --threads ${task.cpus} ${args}
    """

    stub:
    """
    mkdir model
    """
}
