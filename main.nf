#!/usr/bin/env nextflow

include { binModel ; contigModel ; databaseFor ; existing ; oneOf ; readJson } from './modules/files'
include { UNPACK_DEMO } from './modules/unpack_demo'
include { AUDIT       } from './workflows/audit'

def modelFolder(parameter, value) {
    return value == 'default' ? [] : existing(parameter, value)
}

def methodOf(folder) {
    def card = folder.resolve('card.json')
    return card.exists() ? readJson(card).method : null
}

def isResmico(name, path) {
    return name == 'resmico' || (path && (!path.isDirectory() || methodOf(path) == 'resmico'))
}

workflow {
    def contig_model = contigModel('contig_model', params.contig_model)
    def uses_resmico = isResmico(contig_model[0], contig_model[1])
    def mapper = oneOf('mapper', params.mapper ?: (uses_resmico ? 'bowtie2' : 'minimap2'), ['bowtie2', 'minimap2'])
    if (uses_resmico && mapper != 'bowtie2') {
        error("ResMiCo knows only Bowtie2's alignments: leave out --mapper, or use the default contig model")
    }
    def bin_model = binModel('bin_model', params.bin_model)
    def uses_deepcheck = bin_model[0] == 'deepcheck' || (bin_model[1] && methodOf(bin_model[1]) == 'deepcheck')
    def models = [
        contigs: contig_model,
        uses_resmico: uses_resmico,
        bins: bin_model,
        database: databaseFor(uses_deepcheck, params.database),
        score: modelFolder('score_model', params.score_model),
    ]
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
    AUDIT(ch_sheet, models, mapper)
}
