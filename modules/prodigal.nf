include { memoryFor ; timeFor } from './resources'
include { shellQuote } from './shell'

process PRODIGAL {
    tag "${meta.id}"
    label 'for_sample'
    cpus 4
    memory { memoryFor(1500, 0, task.attempt) }
    time { timeFor(10 * meta.bins, task.attempt) }

    input:
    tuple val(meta), val(bins), path(files, stageAs: 'bin*/*', arity: '1..*'), path(fasta, stageAs: 'assembly/*')

    output:
    tuple val(meta), path("${meta.id}.faa"), emit: proteins
    tuple val(meta), path("${meta.id}.statistics.tsv"), path("${meta.id}.contents.npz"), emit: statistics
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    def members = bins.collect { bin ->
        "${shellQuote(files[bin.file])} --binner=${shellQuote(bin.binner)} --part=${shellQuote(bin.part)} --name=${shellQuote(bin.name)}"
    }
    """
    call_genes.py ${meta.id}.faa ${meta.id}.contents.npz ${meta.id}.statistics.tsv ${members.join(' ')} \\
        ${fasta ? "--assembly ${fasta}" : ''} --threads ${task.cpus} ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    \$(python3 -c 'from importlib.metadata import version
    for name in "pyrodigal", "pyaragorn", "pybarrnap", "pyhmmer": print(f"    {name}: {version(name)}")')
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.{faa,contents.npz,statistics.tsv} versions.yml
    """
}
