include { bytesIn ; memoryFor ; timeFor } from './resources'

process JOIN_BINS {
    tag "${meta.id}"
    label 'for_sample'
    memory { memoryFor(1000, 2 * meta.bases + 20 * bytesIn(shards), task.attempt) }
    time { timeFor(meta.bases / 1e7 + bytesIn(coverage_bams) / 5e6, task.attempt) }

    input:
    tuple val(meta), path(shards, stageAs: 'shards/*', arity: '1..*'), path(fasta, stageAs: 'assembly/*'), path(contigs, stageAs: 'contigs.tsv'), path(coverage_bams, stageAs: 'coverage*/*', arity: '0..*')

    output:
    tuple val(meta), path("${meta.id}.{bins,bin_contigs}.tsv"), emit: tables

    script:
    """
    join_bins.py shards ${meta.id}. ${coverage_bams} ${fasta ? "--assembly ${fasta} --contigs contigs.tsv" : ''}
    """

    stub:
    """
    touch ${meta.id}.{bins,bin_contigs}.tsv
    """
}
