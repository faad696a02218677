include { bytesIn ; memoryFor ; timeFor } from './resources'

process GATHER_EVIDENCE {
    tag "${meta.id}"
    label 'for_sample'
    cpus 2
    memory { memoryFor(1000, 4 * meta.bases, task.attempt) }
    time { timeFor((meta.bases + bytesIn(bams)) / 1e6 / shards, task.attempt) }

    input:
    tuple val(meta), val(shard), val(shards), path(fasta, stageAs: 'assembly/*'), path(bams, stageAs: 'alignments*/*', arity: '0..*')

    output:
    tuple val(meta), val(shard), val(shards), path("${meta.id}.evidence.npz"), emit: evidence

    script:
    def args = task.ext.args ?: ''
    """
    gather_evidence.py ${fasta} ${meta.id}.evidence.npz ${bams} --shard ${shard} --shards ${shards} --threads ${task.cpus} ${args}
    """

    stub:
    """
    touch ${meta.id}.evidence.npz
    """
}
