include { GATHER_EVIDENCE   } from '../modules/gather_evidence'
include { MERGE_EVIDENCE    } from '../modules/merge_evidence'
include { PREDICT_CONTIGS   } from '../modules/predict_contigs'
include { PREDICT_CONTIGS as FIND_BREAKPOINTS } from '../modules/predict_contigs'
include { PREDICT_RESMICO   } from '../modules/predict_resmico'
include { PREDICT_SCORE     } from '../modules/predict_score'
include { EVALDNA           } from '../modules/evaldna'
include { EVALDNA as REAPR  } from '../modules/evaldna'
include { SAMTOOLS_STATS    } from '../modules/samtools_stats'
include { TRACE_BREAKPOINTS } from '../modules/trace_breakpoints'

workflow ASSEMBLIES {
    take:
    ch_alignments // [meta, fasta, bams]
    settings // map: see main.nf

    main:
    GATHER_EVIDENCE(
        ch_alignments.flatMap { meta, fasta, bams ->
            def shards = bams ? Math.ceil(meta.bases / settings.shard_bases).toInteger() : 1
            (0..<shards).collect { shard -> [meta, shard, shards, fasta, bams] }
        }
    )
    ch_shards = GATHER_EVIDENCE.out.evidence
        .map { meta, shard, shards, evidence -> [groupKey(meta, shards), [shard, evidence]] }
        .groupTuple()
        .map { key, parts -> [key.getGroupTarget(), parts.toSorted { part -> part[0] }.collect { part -> part[1] }] }
        .branch { _meta, files ->
            whole: files.size() == 1
            split: true
        }
    MERGE_EVIDENCE(ch_shards.split)
    ch_evidence = ch_shards.whole.map { meta, files -> [meta, files[0]] }.mix(MERGE_EVIDENCE.out.evidence)

    ch_methods = ch_alignments.branch { _meta, _fasta, bams ->
        resmico: settings.uses_resmico && bams
        evidence: true
    }
    PREDICT_RESMICO(ch_methods.resmico, settings.contigs, settings.device)
    PREDICT_CONTIGS(ch_methods.evidence.map { meta, _fasta, _bams -> [meta] }.join(ch_evidence), settings.contigs)
    // ResMiCo locates no breakpoint, so the score takes the default model's.
    FIND_BREAKPOINTS(ch_methods.resmico.map { meta, _fasta, _bams -> [meta] }.join(ch_evidence), settings.contigs)
    ch_for_score = ch_evidence.join(PREDICT_CONTIGS.out.breakpoints.mix(FIND_BREAKPOINTS.out.breakpoints))
    PREDICT_SCORE(ch_for_score.filter { !settings.uses_evaldna }, settings.score)

    ch_with_reads = ch_alignments.filter { _meta, _fasta, bams -> bams }
    def uses_reapr = '--reapr' in settings.evaldna_options
    EVALDNA(ch_with_reads.filter { settings.uses_evaldna && !uses_reapr }, settings.score, settings.evaldna_options)
    REAPR(ch_with_reads.filter { uses_reapr }, settings.score, settings.evaldna_options)
    SAMTOOLS_STATS(ch_with_reads)
    ch_breakpoints = PREDICT_CONTIGS.out.breakpoints.mix(PREDICT_RESMICO.out.breakpoints)
    TRACE_BREAKPOINTS(ch_with_reads.join(ch_breakpoints))

    contigs = PREDICT_CONTIGS.out.contigs.mix(PREDICT_RESMICO.out.contigs)
    results = contigs
        .mix(ch_breakpoints, PREDICT_SCORE.out.assembly, EVALDNA.out.assembly, REAPR.out.assembly)
        .mix(SAMTOOLS_STATS.out.stats, TRACE_BREAKPOINTS.out.tracks)
    versions = PREDICT_CONTIGS.out.versions
        .mix(PREDICT_RESMICO.out.versions, PREDICT_SCORE.out.versions, EVALDNA.out.versions, REAPR.out.versions)

    emit:
    contigs // [meta, contigs.tsv]
    results // [meta, file or files]
    versions // path
}
