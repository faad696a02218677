process MINIMAP2_ALIGN {
    tag "${meta.id}"
    label 'process_high'

    input:
    tuple val(meta), val(run), path(reads, stageAs: 'reads_?', arity: '1..2'), path(fasta, stageAs: 'assembly/*')

    output:
    tuple val(meta), path("${meta.id}.run${run}.bam"), emit: bam
    tuple val(meta), path("${meta.id}.run${run}.bam.csi"), emit: index
    tuple val(meta), path("${meta.id}.run${run}.log"), emit: log
    path 'versions.yml', emit: versions

    script:
    """
    map_reads.py ${fasta} ${meta.id}.run${run} ${reads} --mapper minimap2 --threads ${task.cpus}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        minimap2: "\$(minimap2 --version)"
        samtools: "\$(samtools --version | sed -n '1s/samtools //p')"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.run${run}.{bam,bam.csi,log} versions.yml
    """
}
