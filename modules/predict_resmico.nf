include { memoryFor ; timeFor } from './resources'

process PREDICT_RESMICO {
    tag "${meta.id}"
    label 'for_sample'
    label 'process_gpu'
    cpus 4
    memory { memoryFor(2500, meta.bases, task.attempt) }
    time { timeFor(20 * meta.bases / 1e6, task.attempt) }

    input:
    tuple val(meta), path(fasta, stageAs: 'assembly/*'), path(bams, stageAs: 'alignments*/*')
    tuple val(contig_model), path(model_files, stageAs: 'contig_model')
    val device

    output:
    tuple val(meta), path("${meta.id}.contigs.tsv"), emit: contigs
    tuple val(meta), path("${meta.id}.breakpoints.bed"), emit: breakpoints
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    asmaudit contigs ${fasta} ${bams} --model ${contig_model} --device ${device} --outdir . --threads ${task.cpus} ${args}
    mv contigs.tsv ./${meta.id}.contigs.tsv
    mv breakpoints.bed ./${meta.id}.breakpoints.bed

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
