#!/usr/bin/env nextflow

include { UNPACK_DEMO } from './modules/unpack_demo'
include { AUDIT       } from './workflows/audit'

def existing(parameter, value) {
    def path = file(value.toString(), glob: false)
    if (!path.exists()) {
        error("--${parameter} ${value}: no such file")
    }
    return path
}

def modelFolder(parameter, value) {
    return value == 'default' ? [] : existing(parameter, value)
}

workflow {
    def models = [
        contigs: modelFolder('contig_model', params.contig_model),
        bins: modelFolder('bin_model', params.bin_model),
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
    AUDIT(ch_sheet, models)
}
