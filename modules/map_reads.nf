include { bytesIn ; memoryFor ; timeFor } from './resources'

process MAP_READS {
    tag "${meta.id}"
    label 'for_sample'
    cpus 8
    memory { memoryFor(mapper == 'minimap2' ? 1500 : 5000, 12 * meta.bases, task.attempt) }
    time { timeFor((mapper == 'smalt' ? 20 : 2) * bytesIn(reads) / 1e6 / task.cpus, task.attempt) }

    input:
    tuple val(meta), val(run), path(reads, stageAs: 'reads_?', arity: '1..2'), path(fasta, stageAs: 'assembly/*'), val(mapper)

    output:
    tuple val(meta), path("${meta.id}.run${run}.bam"), emit: bam
    tuple val(meta), path("${meta.id}.run${run}.bam.csi"), emit: index
    tuple val(meta), path("${meta.id}.run${run}.log"), emit: log
    path 'versions.yml', emit: versions

    script:
    """
    map_reads.py ${fasta} ${meta.id}.run${run} ${reads} --mapper ${mapper} --threads ${task.cpus}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        ${mapper == 'smalt' ? 'smalt' : 'minimap2'}: "\$(${mapper == 'smalt' ? "smalt version | sed -n 's/^Version: //p'" : 'minimap2 --version'})"
        samtools: "\$(samtools --version | sed -n '1s/samtools //p')"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.run${run}.{bam,bam.csi,log} versions.yml
    """
}
