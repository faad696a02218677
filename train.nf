#!/usr/bin/env nextflow

include { binModel ; contigModel ; databaseFor ; existing ; oneOf } from './modules/files'
include { TRAIN         } from './workflows/train'
include { TRAIN_BINS    } from './modules/training/train_bins'
include { EVALUATE_BINS } from './modules/training/evaluate_bins'

workflow {
    if (!params.genomes || !params.genome_dir) {
        error('Give a genome manifest with --genomes, and its folder with --genome_dir. See docs/training.md.')
    }
    def manifest = existing('genomes', params.genomes)
    def genome_dir = existing('genome_dir', params.genome_dir)
    if (oneOf('question', params.question, ['contigs', 'bins']) == 'contigs') {
        def model = oneOf('model', params.model, ['default', 'resmico'])
        TRAIN(manifest, genome_dir, params.samples, params.seed, model, contigModel('start_from', params.start_from))
    }
    else {
        def model = oneOf('model', params.model, ['default', 'deepcheck'])
        def database = databaseFor(model == 'deepcheck', params.database)
        def seed_proteins = params.seed_proteins ? existing('seed_proteins', params.seed_proteins) : []
        def start = binModel('start_from', params.start_from)
        TRAIN_BINS(manifest, genome_dir, database, seed_proteins, start, [model, params.training_bins, params.seed])
        EVALUATE_BINS(manifest, genome_dir, database, TRAIN_BINS.out)
    }
}
