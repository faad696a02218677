include { READ_SHEET     } from './read_sheet'
include { MAP            } from './map'
include { ASSEMBLIES     } from './assemblies'
include { BINS           } from './bins'
include { PREPARE_REPORT } from '../modules/prepare_report'
include { MULTIQC        } from '../modules/multiqc'

workflow AUDIT {
    take:
    ch_sheet // value: path
    settings // map: see main.nf

    main:
    READ_SHEET(ch_sheet, settings)
    // Bowtie2's own limit of 500 bp would call many real libraries' pairs discordant, but ResMiCo was trained with it.
    MAP(READ_SHEET.out.samples.filter { _meta, inputs -> inputs.assembly }, settings.mapper, settings.uses_resmico ? 500 : 1000)
    ASSEMBLIES(MAP.out.alignments, settings)
    BINS(READ_SHEET.out.samples.filter { _meta, inputs -> inputs.bins }, ASSEMBLIES.out.contigs, settings)

    ch_results = ASSEMBLIES.out.results.mix(MAP.out.logs, BINS.out.results).map { _meta, files -> files }.flatten()
    ch_versions = READ_SHEET.out.versions.mix(MAP.out.versions, ASSEMBLIES.out.versions, BINS.out.versions)
    PREPARE_REPORT(
        READ_SHEET.out.plan,
        ch_results.collect(sort: true).ifEmpty([]),
        ch_versions.collect(sort: true),
        settings.contigs,
        settings.bins,
        settings.score,
    )
    MULTIQC(PREPARE_REPORT.out.content)
    PREPARE_REPORT.out.failed.subscribe { table ->
        def lines = table.readLines('UTF-8').drop(1)
        if (lines) {
            log.error("${lines.size()} sample(s) failed, and lack these files. The others are complete.\n  ${lines.join('\n  ')}")
        }
    }
}
