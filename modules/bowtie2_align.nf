include { bytesIn ; memoryFor ; timeFor } from './resources'

process BOWTIE2_ALIGN {
    tag "${meta.id}"
    label 'for_sample'
    cpus 8
    memory { memoryFor(3000, 3 * meta.bases, task.attempt) }
    time { timeFor(6 * bytesIn(reads) / 1e6 / task.cpus, task.attempt) }

    input:
    // Bowtie2 splits file names at commas and its wrapper hands them to a shell, so it sees only ours.
    tuple val(meta), val(run), path(reads, stageAs: 'reads_?', arity: '1..2'), path(index)
    val longest_insert

    output:
    tuple val(meta), path("${meta.id}.run${run}.bam"), emit: bam
    tuple val(meta), path("${meta.id}.run${run}.bam.csi"), emit: index
    tuple val(meta), path("${meta.id}.run${run}.log"), emit: log
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    def args2 = task.ext.args2 ?: ''
    def prefix = "${meta.id}.run${run}"
    """
    prepare_reads.py plain ${reads}
    if [ -e plain/reads_2 ]; then mates='-1 plain/reads_1 -2 plain/reads_2'; else mates='-U plain/reads_1'; fi
    bowtie2 --threads ${task.cpus} --maxins ${longest_insert} ${args} -x ${index}/assembly \$mates 2> ${prefix}.log \\
        | samtools sort -@ ${task.cpus - 1} -m 256M ${args2} -T sort -o ${prefix}.bam \\
        || { status=\$?; cat ${prefix}.log >&2; exit \$status; }
    rm -r plain
    samtools index -c ${prefix}.bam

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        bowtie2: "\$(bowtie2 --version | sed -n '1s/.*version //p')"
        samtools: "\$(samtools --version | sed -n '1s/samtools //p')"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.run${run}.{bam,bam.csi,log} versions.yml
    """
}
