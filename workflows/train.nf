include { readJson         } from '../modules/files'
include { DRAW_RECIPES     } from '../modules/training/draw_recipes'
include { SIMULATE_READS   } from '../modules/training/simulate_reads'
include { ASSEMBLE         } from '../modules/training/assemble'
include { METAQUAST        } from '../modules/training/metaquast'
include { MAP_SIMULATED    } from '../modules/training/map_simulated'
include { COMPUTE_FEATURES } from '../modules/training/compute_features'
include { TRAIN_CONTIGS    } from '../modules/training/train_contigs'
include { EVALUATE_CONTIGS } from '../modules/training/evaluate_contigs'

workflow TRAIN {
    take:
    manifest // path
    genome_dir // path
    samples // text: SPLIT:DESIGN:COUNT, with commas between
    seed // number
    model // 'default' or 'resmico'
    device // 'auto', 'cpu' or 'cuda'
    start // [name or null, file or folder or []]

    main:
    ch_recipes = DRAW_RECIPES(manifest, genome_dir, samples, seed).flatten().map { recipe -> [recipe.baseName, recipe] }
    SIMULATE_READS(ch_recipes, manifest, genome_dir)
    ch_assemblies = ASSEMBLE(ch_recipes.join(SIMULATE_READS.out.reads).join(SIMULATE_READS.out.genomes))
        .flatMap { name, fastas -> fastas.collect { fasta -> [name, fasta.parent.name, fasta] } }
    ch_with_recipes = ch_assemblies.combine(ch_recipes, by: 0)

    METAQUAST(ch_with_recipes.combine(SIMULATE_READS.out.genomes, by: 0))
    ch_mappings = ch_with_recipes.flatMap { name, assembler, fasta, recipe ->
        (readJson(recipe).assemblies[assembler] ?: []).collect { mapping -> [name, assembler, mapping, recipe, fasta] }
    }
    MAP_SIMULATED(ch_mappings.combine(SIMULATE_READS.out.reads.join(SIMULATE_READS.out.genomes), by: 0))

    // Each file with its place in its sample's folder. Sorting keeps -resume stable.
    ch_samples = ch_assemblies
        .map { name, assembler, fasta -> [name, assembler, [fasta]] }
        .mix(METAQUAST.out, MAP_SIMULATED.out, SIMULATE_READS.out.tables.map { name, tables -> [name, '.', tables] })
        .flatMap { name, folder, parts -> parts.collect { part -> [name, ["${folder}/${part.name}".toString(), part]] } }
        .mix(ch_recipes.map { name, recipe -> [name, ['recipe.json', recipe]] })
        .groupTuple()
        .map { name, placed -> [name] + placed.toSorted { entry -> entry[0] }.transpose() }
    ch_dataset = COMPUTE_FEATURES(ch_samples, model).branch { sample ->
        test: sample.name.startsWith('test-')
        fitted: true
    }
    TRAIN_CONTIGS(ch_dataset.fitted.collect(sort: { sample -> sample.name }), model, start, seed, device)
    EVALUATE_CONTIGS(ch_dataset.test.collect(sort: { sample -> sample.name }), TRAIN_CONTIGS.out, device)
}
