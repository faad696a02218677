include { shellQuote } from '../shell'

process TRAIN_BINS {
    label 'makes_model'
    label 'process_high'
    label 'process_gpu'

    input:
    path manifest, stageAs: 'manifest.tsv'
    path genome_dir, stageAs: 'corpus'
    path database, stageAs: 'database.dmnd'
    path seed_proteins, stageAs: 'seed_proteins/*'
    tuple val(start), path(start_files, stageAs: 'bin_model')
    tuple val(model), val(bins), val(seed), val(device)

    output:
    path 'model'

    script:
    def args = task.ext.args ?: ''
    """
    asmaudit train bins --genomes manifest.tsv --genome-dir corpus --workdir work --outdir model --model ${model} \\
        ${database ? '--database database.dmnd' : ''} ${seed_proteins ? "--seed-proteins ${seed_proteins}" : ''} \\
        ${start ? "--start-from ${start}" : ''} --bins=${shellQuote(bins)} --seed=${shellQuote(seed)} \\
        --device ${device} --threads ${task.cpus} ${args}
    """

    stub:
    """
    mkdir model
    """
}
