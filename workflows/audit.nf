include { READ_SHEET      } from './read_sheet'
include { BOWTIE2_BUILD   } from '../modules/bowtie2_build'
include { BOWTIE2_ALIGN   } from '../modules/bowtie2_align'
include { MINIMAP2_ALIGN  } from '../modules/minimap2_align'
include { GATHER_EVIDENCE } from '../modules/gather_evidence'
include { PREDICT_CONTIGS } from '../modules/predict_contigs'
include { PREDICT_CONTIGS as FIND_BREAKPOINTS } from '../modules/predict_contigs'
include { PREDICT_RESMICO } from '../modules/predict_resmico'
include { PREDICT_SCORE   } from '../modules/predict_score'
include { PRODIGAL        } from '../modules/prodigal'
include { DIAMOND_BLASTP  } from '../modules/diamond_blastp'
include { PREDICT_BINS    } from '../modules/predict_bins'
include { PREPARE_REPORT  } from '../modules/prepare_report'
include { MULTIQC         } from '../modules/multiqc'

workflow AUDIT {
    take:
    ch_sheet // value: path
    models // map: contigs and bins ([name, files]), uses_resmico, and database and score, each a path or []
    mapper // 'bowtie2' or 'minimap2'

    main:
    READ_SHEET(ch_sheet)
    ch_assemblies = READ_SHEET.out.samples.filter { _meta, inputs -> inputs.assembly }
    ch_with_reads = ch_assemblies.filter { _meta, inputs -> inputs.runs }

    ch_fastas = ch_with_reads.map { meta, inputs -> [meta, inputs.assembly] }
    ch_runs = ch_with_reads.flatMap { meta, inputs -> inputs.runs.withIndex().collect { mates, run -> [meta, run + 1, mates] } }
    BOWTIE2_BUILD(ch_fastas.filter { mapper == 'bowtie2' })
    // Bowtie2's own limit of 500 bp would call many real libraries' pairs discordant, but ResMiCo was trained with it.
    BOWTIE2_ALIGN(ch_runs.combine(BOWTIE2_BUILD.out.index, by: 0), models.uses_resmico ? 500 : 1000)
    MINIMAP2_ALIGN(ch_runs.combine(ch_fastas.filter { mapper == 'minimap2' }, by: 0))

    // The group's size lets a sample go on before the others are mapped. Sorting keeps -resume stable.
    ch_mapped = ch_with_reads
        .combine(BOWTIE2_ALIGN.out.bam.mix(MINIMAP2_ALIGN.out.bam), by: 0)
        .map { meta, inputs, bam -> [groupKey(meta, inputs.runs.size()), inputs, bam] }
        .groupTuple()
        .map { key, inputs, bams -> [key.getGroupTarget(), inputs[0], bams.toSorted { bam -> bam.name }] }
    ch_alignments = ch_assemblies
        .filter { _meta, inputs -> !inputs.runs }
        .map { meta, inputs -> [meta, inputs, []] }
        .mix(ch_mapped)
        .map { meta, inputs, mapped -> [meta, inputs.assembly, inputs.bams + mapped] }

    GATHER_EVIDENCE(ch_alignments)
    ch_methods = ch_alignments.branch { _meta, _fasta, bams ->
        resmico: models.uses_resmico && bams
        evidence: true
    }
    PREDICT_RESMICO(ch_methods.resmico, models.contigs)
    PREDICT_CONTIGS(ch_methods.evidence.map { meta, _fasta, _bams -> [meta] }.join(GATHER_EVIDENCE.out.evidence), models.contigs)
    // ResMiCo locates no breakpoint, so the score takes the default model's.
    FIND_BREAKPOINTS(ch_methods.resmico.map { meta, _fasta, _bams -> [meta] }.join(GATHER_EVIDENCE.out.evidence), models.contigs)
    PREDICT_SCORE(GATHER_EVIDENCE.out.evidence.join(PREDICT_CONTIGS.out.breakpoints.mix(FIND_BREAKPOINTS.out.breakpoints)), models.score)

    ch_bins = READ_SHEET.out.samples
        .filter { _meta, inputs -> inputs.bins }
        .map { meta, inputs -> [meta, inputs.binners, inputs.bins] }
    PRODIGAL(ch_bins)
    DIAMOND_BLASTP(PRODIGAL.out.proteins, models.bins, models.database)
    PREDICT_BINS(PRODIGAL.out.statistics.join(DIAMOND_BLASTP.out.hits), models.bins)

    ch_results = PREDICT_CONTIGS.out.contigs
        .mix(PREDICT_CONTIGS.out.breakpoints, PREDICT_RESMICO.out.contigs, PREDICT_RESMICO.out.breakpoints)
        .mix(PREDICT_SCORE.out.assembly, PREDICT_BINS.out.bins, BOWTIE2_ALIGN.out.log, MINIMAP2_ALIGN.out.log)
        .map { _meta, result -> result }
    ch_versions = READ_SHEET.out.versions.mix(
        BOWTIE2_BUILD.out.versions,
        BOWTIE2_ALIGN.out.versions,
        MINIMAP2_ALIGN.out.versions,
        GATHER_EVIDENCE.out.versions,
        PREDICT_RESMICO.out.versions,
        PREDICT_CONTIGS.out.versions,
        PREDICT_SCORE.out.versions,
        PRODIGAL.out.versions,
        DIAMOND_BLASTP.out.versions,
        PREDICT_BINS.out.versions,
    )
    PREPARE_REPORT(
        READ_SHEET.out.plan,
        ch_results.collect(sort: true),
        ch_versions.collect(sort: true),
        models.contigs,
        models.bins,
        models.score,
    )
    MULTIQC(PREPARE_REPORT.out.content)
}
