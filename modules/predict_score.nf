include { shellQuote } from './shell'

process PREDICT_SCORE {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), path(evidence), path(breakpoints)
    path model, stageAs: 'model'

    output:
    tuple val(meta), path("${meta.id}.assembly.tsv"), emit: assembly
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    predict_score.py ${evidence} ./${breakpoints} ${meta.id}.assembly.tsv \\
        --sample=${shellQuote(meta.name)} ${model ? '--model model' : ''} ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.assembly.tsv versions.yml
    """
}
