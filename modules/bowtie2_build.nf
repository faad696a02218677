include { memoryFor ; timeFor } from './resources'

process BOWTIE2_BUILD {
    tag "${meta.id}"
    label 'for_sample'
    cpus 4
    memory { memoryFor(1000, 10 * meta.bases, task.attempt) }
    time { timeFor(4 * meta.bases / 1e6, task.attempt) }

    input:
    tuple val(meta), path(fasta, stageAs: 'assembly/*')

    output:
    tuple val(meta), path('index'), emit: index
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    prepare_assembly.py ${fasta} assembly.fa
    mkdir index
    bowtie2-build --quiet --threads ${task.cpus} ${args} assembly.fa index/assembly
    rm assembly.fa

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        bowtie2: "\$(bowtie2 --version | sed -n '1s/.*version //p')"
    END_VERSIONS
    """

    stub:
    """
    mkdir index
    touch versions.yml
    """
}
