#!/usr/bin/env nextflow

include { databaseFor ; existing ; modelChoice } from './modules/files'
include { helpText ; isTrue ; parameterFaults ; setupFault } from './modules/parameters'
include { TRAIN         } from './workflows/train'
include { TRAIN_BINS    } from './modules/training/train_bins'
include { EVALUATE_BINS } from './modules/training/evaluate_bins'

workflow {
    if (isTrue(params.help)) {
        println(helpText('nextflow run train.nf --genomes manifest.tsv --genome_dir genomes --outdir model', 'train.nf'))
        return null
    }
    def faults = parameterFaults(params) ?: setupFault(params)
    if (faults) {
        error("${faults}\nSee --help.")
    }
    if (params.model == (params.question == 'contigs' ? 'deepcheck' : 'resmico')) {
        error("--model ${params.model}: is no model for --question ${params.question}")
    }
    if (!params.genomes || !params.genome_dir) {
        error('Give a genome manifest with --genomes, and its folder with --genome_dir. See docs/training.md.')
    }
    def manifest = existing('genomes', params.genomes)
    def genome_dir = existing('genome_dir', params.genome_dir)
    if (params.question == 'contigs') {
        TRAIN(manifest, genome_dir, params.samples, params.seed, params.model, params.device, modelChoice('contig', 'start_from', params.start_from))
    }
    else {
        def database = databaseFor(params.model == 'deepcheck', params.database)
        def seed_proteins = params.seed_proteins ? existing('seed_proteins', params.seed_proteins) : []
        def start = modelChoice('bin', 'start_from', params.start_from)
        TRAIN_BINS(manifest, genome_dir, database, seed_proteins, start, [params.model, params.training_bins, params.seed, params.device])
        EVALUATE_BINS(manifest, genome_dir, database, TRAIN_BINS.out, params.device)
    }
}
