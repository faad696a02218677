#!/usr/bin/env nextflow

include { databaseFor ; existing ; modelChoice ; usesMethod } from './modules/files'
include { helpText ; isTrue ; parameterFaults ; setupFault } from './modules/parameters'
include { UNPACK_DEMO } from './modules/unpack_demo'
include { AUDIT       } from './workflows/audit'

workflow {
    if (isTrue(params.help)) {
        println(helpText('nextflow run . --input samplesheet.csv --outdir results [-profile ...]', 'main.nf'))
        return null
    }
    def faults = parameterFaults(params) ?: setupFault(params)
    if (faults) {
        error("${faults}\nSee --help.")
    }
    def contig_model = modelChoice('contig', 'contig_model', params.contig_model)
    def bin_model = modelChoice('bin', 'bin_model', params.bin_model)
    def score_model = modelChoice('score', 'score_model', params.score_model)
    def uses_resmico = usesMethod(contig_model, 'resmico')
    def uses_evaldna = usesMethod(score_model, 'evaldna')
    def settings = [
        contigs: contig_model,
        bins: bin_model,
        score: score_model,
        uses_resmico: uses_resmico,
        uses_evaldna: uses_evaldna,
        evaldna_options: (isTrue(params.reapr) ? ['--reapr'] : []) + (isTrue(params.per_chromosome) ? ['--per-chromosome'] : []),
        database: databaseFor(usesMethod(bin_model, 'deepcheck'), params.database),
        mapper: params.mapper ?: (uses_resmico ? 'bowtie2' : uses_evaldna ? 'smalt' : 'minimap2'),
        device: params.device,
        outdir: file(params.outdir.toString(), glob: false),
        shard_bins: params.shard_bins.toString().toInteger(),
        shard_bases: params.shard_bases.toString().toLong(),
    ]
    if (uses_resmico && settings.mapper != 'bowtie2') {
        error("ResMiCo knows only Bowtie2's alignments: leave out --mapper, or use the default contig model")
    }
    if (settings.evaldna_options && !uses_evaldna) {
        error('--reapr and --per_chromosome are for EvalDNA: add --score_model evaldna')
    }
    if (params.input) {
        ch_sheet = channel.value(existing('input', params.input))
    }
    else if (params.demo) {
        UNPACK_DEMO(existing('demo', params.demo))
        ch_sheet = UNPACK_DEMO.out.sheet
    }
    else {
        error('Give a sample sheet with --input, or run the demo with -profile test. See docs/usage.md.')
    }
    AUDIT(ch_sheet, settings)
}
