include { BOWTIE2_BUILD } from '../modules/bowtie2_build'
include { BOWTIE2_ALIGN } from '../modules/bowtie2_align'
include { MAP_READS     } from '../modules/map_reads'

workflow MAP {
    take:
    ch_assemblies // [meta, inputs]
    mapper // 'minimap2', 'bowtie2' or 'smalt'
    longest_insert // for Bowtie2

    main:
    ch_with_reads = ch_assemblies.filter { _meta, inputs -> inputs.runs }
    ch_fastas = ch_with_reads.map { meta, inputs -> [meta, inputs.assembly] }
    ch_runs = ch_with_reads.flatMap { meta, inputs -> inputs.runs.withIndex().collect { mates, run -> [meta, run + 1, mates] } }
    BOWTIE2_BUILD(ch_fastas.filter { mapper == 'bowtie2' })
    BOWTIE2_ALIGN(ch_runs.combine(BOWTIE2_BUILD.out.index, by: 0), longest_insert)
    MAP_READS(ch_runs.combine(ch_fastas.filter { mapper != 'bowtie2' }, by: 0), mapper)

    // The group's size lets a sample go on before the others are mapped, and stops one that has lost a run.
    // Sorting keeps -resume stable.
    ch_mapped = ch_with_reads
        .combine(BOWTIE2_ALIGN.out.bam.mix(MAP_READS.out.bam), by: 0)
        .map { meta, inputs, bam -> [groupKey(meta, inputs.runs.size()), inputs, bam] }
        .groupTuple()
        .map { key, inputs, bams -> [key.getGroupTarget(), inputs[0], bams.toSorted { bam -> bam.name }] }
    alignments = ch_assemblies
        .filter { _meta, inputs -> !inputs.runs }
        .map { meta, inputs -> [meta, inputs, []] }
        .mix(ch_mapped)
        .map { meta, inputs, mapped -> [meta, inputs.assembly, inputs.bams + mapped] }
    logs = BOWTIE2_ALIGN.out.log.mix(MAP_READS.out.log)
    versions = BOWTIE2_BUILD.out.versions.mix(BOWTIE2_ALIGN.out.versions, MAP_READS.out.versions)

    emit:
    alignments // [meta, fasta, bams]
    logs // [meta, log]
    versions // path
}
