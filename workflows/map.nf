include { BOWTIE2_BUILD } from '../modules/bowtie2_build'
include { BOWTIE2_ALIGN } from '../modules/bowtie2_align'
include { MAP_READS     } from '../modules/map_reads'

workflow MAP {
    take:
    ch_assemblies // [meta, inputs]
    mapper // 'minimap2', 'bowtie2' or 'smalt'
    longest_insert // for Bowtie2

    main:
    ch_with_reads = ch_assemblies.filter { _meta, inputs -> inputs.runs || inputs.long_runs }
    ch_runs = ch_with_reads
        .flatMap { meta, inputs ->
            def runs = inputs.runs.collect { mates -> [mates, mapper] } + inputs.long_runs.collect { path, platform -> [[path], platform] }
            runs.withIndex().collect { run, number -> [meta, number + 1, run[0], inputs.assembly, run[1]] }
        }
        .branch { _meta, _run, _reads, _fasta, own_mapper ->
            bowtie2: own_mapper == 'bowtie2'
            others: true
        }
    BOWTIE2_BUILD(ch_with_reads.filter { _meta, inputs -> inputs.runs && mapper == 'bowtie2' }.map { meta, inputs -> [meta, inputs.assembly] })
    BOWTIE2_ALIGN(ch_runs.bowtie2.map { run -> run.take(3) }.combine(BOWTIE2_BUILD.out.index, by: 0), longest_insert)
    MAP_READS(ch_runs.others)

    // The group's size lets a sample go on before the others are mapped, and stops one that has lost a run.
    // Sorting keeps -resume stable.
    ch_mapped = ch_with_reads
        .combine(BOWTIE2_ALIGN.out.bam.mix(MAP_READS.out.bam), by: 0)
        .map { meta, inputs, bam -> [groupKey(meta, inputs.runs.size() + inputs.long_runs.size()), inputs, bam] }
        .groupTuple()
        .map { key, inputs, bams -> [key.getGroupTarget(), inputs[0], bams.toSorted { bam -> bam.name }] }
    alignments = ch_assemblies
        .filter { _meta, inputs -> !inputs.runs && !inputs.long_runs }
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
