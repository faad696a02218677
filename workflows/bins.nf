include { PRODIGAL       } from '../modules/prodigal'
include { DIAMOND_BLASTP } from '../modules/diamond_blastp'
include { PREDICT_BINS   } from '../modules/predict_bins'
include { JOIN_BINS      } from '../modules/join_bins'

// A shard's id begins the names of its files, which sort in the order of the bins.
def shardsOf(meta, inputs, size) {
    def shards = inputs.bins.collate(size)
    return shards.withIndex().collect { bins, number ->
        def files = bins.collect { bin -> bin.path }.unique()
        def shard = [id: "${meta.id}.${number.toString().padLeft(6, '0')}".toString(), sample: meta, shards: shards.size(), bins: bins.size()]
        def members = bins.collect { bin -> [file: files.indexOf(bin.path), binner: bin.binner, part: bin.part, name: bin.name] }
        [shard, members, files, bins.any { bin -> bin.part } ? inputs.assembly : []]
    }
}

workflow BINS {
    take:
    ch_samples // [meta, inputs]
    ch_contigs // [meta, contigs.tsv]
    settings // map: see main.nf

    main:
    PRODIGAL(ch_samples.flatMap { meta, inputs -> shardsOf(meta, inputs, settings.shard_bins) })
    DIAMOND_BLASTP(PRODIGAL.out.proteins, settings.bins, settings.database)
    PREDICT_BINS(PRODIGAL.out.statistics.join(DIAMOND_BLASTP.out.hits), settings.bins, settings.device)
    ch_tables = PREDICT_BINS.out.tables
        .map { shard, tables -> [groupKey(shard.sample, shard.shards), tables] }
        .groupTuple()
        .map { key, tables -> [key.getGroupTarget(), tables.flatten().toSorted { table -> table.name }] }
    ch_assemblies = ch_samples
        .join(ch_contigs.mix(ch_samples.filter { _meta, inputs -> !inputs.assembly }.map { meta, _inputs -> [meta, []] }))
        .map { meta, inputs, contigs -> [meta, inputs.assembly ?: [], contigs, inputs.coverage_bams] }
    JOIN_BINS(ch_tables.join(ch_assemblies))
    results = JOIN_BINS.out.tables
    versions = PRODIGAL.out.versions.mix(DIAMOND_BLASTP.out.versions)

    emit:
    results // [meta, files]
    versions // path
}
