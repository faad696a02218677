process PREPARE_REPORT {
    input:
    path plan
    path results, stageAs: 'results/*'
    path recorded, stageAs: 'versions/*.yml'
    tuple val(contig_model), path(model_files, stageAs: 'contig_model')
    tuple val(bin_model), path(bin_model_files, stageAs: 'bin_model')
    tuple val(score_model), path(score_model_files, stageAs: 'score_model')

    output:
    path '*.tsv', emit: tables
    path 'failed_samples.tsv', emit: failed
    path 'exports', emit: exports, optional: true
    path 'content', emit: content
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    prepare_report.py ${plan} results versions content ${args} \\
        --contig-model ${contig_model} \\
        --bin-model ${bin_model} \\
        --score-model ${score_model}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """

    stub:
    """
    mkdir content
    touch assembly.tsv failed_samples.tsv versions.yml
    """
}
