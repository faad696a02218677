include { memoryFor ; timeFor } from './resources'
include { shellQuote } from './shell'

process PREDICT_SCORE {
    tag "${meta.id}"
    label 'for_sample'
    memory { memoryFor(500, meta.bases, task.attempt) }
    time { timeFor(0, task.attempt) }

    input:
    tuple val(meta), path(evidence), path(breakpoints)
    tuple val(score_model), path(model_files, stageAs: 'score_model')

    output:
    tuple val(meta), path("${meta.id}.assembly.tsv"), emit: assembly
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    predict_score.py ${evidence} ./${breakpoints} ${meta.id}.assembly.tsv \\
        --sample=${shellQuote(meta.name)} --model ${score_model} ${args}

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
