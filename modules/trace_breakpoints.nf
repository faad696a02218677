include { bytesIn ; memoryFor ; timeFor } from './resources'

process TRACE_BREAKPOINTS {
    tag "${meta.id}"
    label 'for_sample'
    memory { memoryFor(1000, 2 * meta.bases, task.attempt) }
    time { timeFor(bytesIn(bams) / 5e6, task.attempt) }

    input:
    tuple val(meta), path(fasta, stageAs: 'assembly/*'), path(bams, stageAs: 'alignments*/*', arity: '1..*'), path(breakpoints)

    output:
    tuple val(meta), path("${meta.id}.*.bedgraph"), emit: tracks

    script:
    """
    trace_breakpoints.py ${fasta} ./${breakpoints} ${meta.id}. ${bams}
    """

    stub:
    """
    touch ${meta.id}.depth.bedgraph
    """
}
