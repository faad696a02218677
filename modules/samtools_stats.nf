include { bytesIn ; memoryFor ; timeFor } from './resources'

process SAMTOOLS_STATS {
    tag "${meta.id}"
    label 'for_sample'
    memory { memoryFor(600, meta.bases, task.attempt) }
    time { timeFor(bytesIn(bams) / 5e6, task.attempt) }

    input:
    tuple val(meta), path(fasta, stageAs: 'assembly/*'), path(bams, stageAs: 'alignments*/*', arity: '1..*')

    output:
    tuple val(meta), path("${meta.id}.samtools_stats*.txt"), emit: stats

    script:
    """
    samtools_stats.py ${fasta} ${meta.id}. ${bams}
    """

    stub:
    """
    touch ${meta.id}.samtools_stats1.txt
    """
}
