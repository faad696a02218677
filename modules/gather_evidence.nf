process GATHER_EVIDENCE {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(fasta, stageAs: 'assembly/*'), path(bams, stageAs: 'alignments*/*', arity: '0..*')

    output:
    tuple val(meta), path("${meta.id}.evidence.npz"), emit: evidence
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    gather_evidence.py ${fasta} ${meta.id}.evidence.npz ${bams} --threads ${task.cpus} ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.evidence.npz versions.yml
    """
}
