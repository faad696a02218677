#!/usr/bin/env nextflow

include { contigModel ; existing ; oneOf } from './modules/files'
include { TRAIN } from './workflows/train'

workflow {
    if (!params.genomes || !params.genome_dir) {
        error('Give a genome manifest with --genomes, and its folder with --genome_dir. See docs/training.md.')
    }
    TRAIN(
        existing('genomes', params.genomes),
        existing('genome_dir', params.genome_dir),
        params.samples,
        params.seed,
        oneOf('model', params.model, ['default', 'resmico']),
        contigModel('start_from', params.start_from),
    )
}
