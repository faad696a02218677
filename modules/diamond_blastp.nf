include { memoryFor ; timeFor } from './resources'

process DIAMOND_BLASTP {
    tag "${meta.id}"
    label 'for_sample'
    cpus 4
    memory { memoryFor(database ? 6000 : 1500, 0, task.attempt) }
    time { timeFor((database ? 100 : 10) * meta.bins, task.attempt) }

    input:
    tuple val(meta), path(proteins)
    tuple val(bin_model), path(model_files, stageAs: 'bin_model')
    path database, stageAs: 'database.dmnd'

    output:
    tuple val(meta), path("${meta.id}.hits.tsv"), emit: hits
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    search_proteins.py ${proteins} ${meta.id}.hits.tsv --model ${bin_model} \\
        ${database ? '--database database.dmnd' : ''} --threads ${task.cpus} -- ${args}

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        diamond: "\$(diamond --version | sed 's/.*version //')"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.hits.tsv versions.yml
    """
}
