include { memoryFor ; timeFor } from './resources'

process PREDICT_BINS {
    tag "${meta.id}"
    label 'for_sample'
    label 'process_gpu'
    memory { memoryFor(2000, 0, task.attempt) }
    time { timeFor(meta.bins, task.attempt) }

    input:
    tuple val(meta), path(statistics), path(contents), path(hits)
    tuple val(bin_model), path(model_files, stageAs: 'bin_model')
    val device

    output:
    tuple val(meta), path("${meta.id}.{bins,bin_contigs}.tsv"), emit: tables

    script:
    def args = task.ext.args ?: ''
    """
    predict_bins.py ${statistics} ${contents} ${hits} ${meta.id}. --model ${bin_model} --device ${device} --threads ${task.cpus} ${args}
    """

    stub:
    """
    touch ${meta.id}.{bins,bin_contigs}.tsv
    """
}
