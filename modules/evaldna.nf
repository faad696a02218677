include { bytesIn ; memoryFor ; timeFor } from './resources'
include { shellQuote } from './shell'

process EVALDNA {
    tag "${meta.id}"
    label 'for_sample'
    cpus { '--per-chromosome' in options ? 8 : 1 }
    memory { memoryFor(1500, 4 * meta.bases, task.attempt) }
    time { timeFor((options ? 100 : 3) * meta.bases / 1e6 + (options ? 300 : 1) * bytesIn(bams) / 1e7, task.attempt) }

    input:
    tuple val(meta), path(fasta, stageAs: 'assembly/*'), path(bams, stageAs: 'alignments*/*', arity: '1..*')
    tuple val(score_model), path(model_files, stageAs: 'score_model')
    val options

    output:
    tuple val(meta), path("${meta.id}.assembly.tsv"), emit: assembly
    tuple val(meta), path("${meta.id}.{scaffolds.tsv,errors.gff}"), emit: details
    path 'versions.yml', emit: versions

    script:
    """
    asmaudit score ${fasta} ${bams} --sample=${shellQuote(meta.name)} --model ${score_model} ${options.join(' ')} \\
        --threads ${task.cpus} --outdir .
    for name in assembly.tsv scaffolds.tsv errors.gff; do mv \$name ./${meta.id}.\$name; done

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """

    stub:
    """
    touch ${meta.id}.{assembly.tsv,scaffolds.tsv,errors.gff} versions.yml
    """
}
