include { memoryFor ; timeFor } from './resources'

process MERGE_EVIDENCE {
    tag "${meta.id}"
    label 'for_sample'
    memory { memoryFor(500, 2 * meta.bases, task.attempt) }
    time { timeFor(meta.bases / 1e7, task.attempt) }

    input:
    tuple val(meta), path(shards, stageAs: 'shard*/*')

    output:
    tuple val(meta), path("${meta.id}.evidence.npz"), emit: evidence

    script:
    """
    merge_evidence.py ${meta.id}.evidence.npz ${shards}
    """

    stub:
    """
    touch ${meta.id}.evidence.npz
    """
}
