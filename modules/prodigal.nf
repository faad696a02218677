include { shellQuote } from './shell'

process PRODIGAL {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), val(binners), path(bins, stageAs: 'bin*/*', arity: '1..*')

    output:
    tuple val(meta), path("${meta.id}.faa"), emit: proteins
    tuple val(meta), path("${meta.id}.statistics.tsv"), path("${meta.id}.contents.npz"), emit: statistics
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    def binner_options = binners.collect { binner -> "--binner=${shellQuote(binner)}" }.join(' ')
    """
    call_genes.py ${meta.id}.faa ${meta.id}.contents.npz ${meta.id}.statistics.tsv ${bins} ${binner_options} --threads ${task.cpus} ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
        pyrodigal: "\$(python3 -c 'import pyrodigal; print(pyrodigal.__version__)')"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.{faa,contents.npz,statistics.tsv} versions.yml
    """
}
