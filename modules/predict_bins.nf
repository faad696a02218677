process PREDICT_BINS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), path(statistics), path(contents), path(hits)
    tuple val(bin_model), path(model_files, stageAs: 'bin_model')

    output:
    tuple val(meta), path("${meta.id}.bins.tsv"), emit: bins
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    predict_bins.py ${statistics} ${contents} ${hits} ${meta.id}.bins.tsv --model ${bin_model} --threads ${task.cpus} ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.bins.tsv versions.yml
    """
}
