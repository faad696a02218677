include { memoryFor ; timeFor } from './resources'

process PREDICT_CONTIGS {
    tag "${meta.id}"
    label 'for_sample'
    memory { memoryFor(700, meta.bases, task.attempt) }
    time { timeFor(meta.bases / 1e6, task.attempt) }

    input:
    tuple val(meta), path(evidence)
    tuple val(contig_model), path(model_files, stageAs: 'contig_model')

    output:
    tuple val(meta), path("${meta.id}.contigs.tsv"), emit: contigs
    tuple val(meta), path("${meta.id}.breakpoints.bed"), emit: breakpoints
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    predict_contigs.py ${evidence} ${meta.id}. --model ${contig_model} --threads ${task.cpus} ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.{contigs.tsv,breakpoints.bed} versions.yml
    """
}
