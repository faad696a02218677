include { readJson ; stageable } from '../modules/files'
include { LIST_INPUTS } from '../modules/list_inputs'
include { CHECK_SHEET } from '../modules/check_sheet'

def exactFile(uri) {
    return file(uri, glob: false)
}

// The paths in a list file, as inputs/samplesheet.py spells them. A binning table has tabs, and lists none.
def listedIn(cell, path) {
    if (!(path.name.toLowerCase() =~ /[.](txt|list|lst|tsv|tab)$/) || !path.exists() || path.isDirectory()) {
        return []
    }
    def lines = path.getText('UTF-8').replace('\uFEFF', '').readLines().collect { line -> line.trim() }.findAll()
    def is_list = !lines.any { line -> line.contains('\t') || line.startsWith('>') }
    def folder = cell.take(cell.lastIndexOf('/') + 1)
    return is_list ? lines.collect { line -> line.startsWith('/') || line.contains('://') ? line : folder + line } : []
}

def locate(sheet, cell) {
    return cell.contains('://') ? exactFile(cell) : sheet.resolveSibling(cell).normalize()
}

// What the sheet's cells point at, and those of the files that exist. Only Nextflow can see every kind of storage.
def takeInventory(sheet, cells) {
    def places = [:]
    def found = []
    def listed = cells.collectMany { cell -> listedIn(cell, locate(sheet, cell)) }
    cells.plus(listed).each { cell ->
        def path = locate(sheet, cell)
        // Not files(), which would read the folder's own name as a pattern.
        def entries = path.isDirectory() ? path.listFiles().toList().sort() : null
        places[cell] = [uri: path.toUriString(), entries: entries?.collect { entry -> entry.name }]
        found.addAll(entries == null ? [path] : entries)
    }
    def present = found.unique().findAll { path -> path.exists() && !path.isDirectory() }
    return [places, present.collect { path -> path.toUriString() }, present.collect { path -> stageable(path) }]
}

def inputFile(uri) {
    return stageable(exactFile(uri))
}

def samplesOf(plan) {
    return plan.samples.collect { sample ->
        def inputs = [
            assembly: sample.assembly ? inputFile(sample.assembly) : null,
            runs: sample.runs.collect { mates -> mates.collect { mate -> inputFile(mate) } },
            long_runs: sample.long_runs.collect { path, platform -> [inputFile(path), platform] },
            bams: sample.bams.collect { bam -> inputFile(bam) },
            coverage_bams: sample.coverage_bams.collect { bam -> inputFile(bam) },
            bins: sample.bins.collect { bin -> bin + [path: inputFile(bin.path)] },
        ]
        [[id: sample.id, name: sample.name, bases: sample.bases], inputs]
    }
}

// Earlier results in `outdir`, by whether this run would replace them.
def earlierResults(outdir, plan, uses_evaldna) {
    def expected = plan.samples.collectEntries { sample -> [sample.name, sample.results + (uses_evaldna && sample.assembly ? plan.evaldna_results : [])] }
    def folders = outdir.isDirectory() ? outdir.listFiles().findAll { entry -> entry.isDirectory() } : []
    def found = folders.collectMany { folder -> plan.result_names.collect { name -> folder.resolve(name) } }
    return found.findAll { path -> path.exists() }.groupBy { path -> path.name in expected[path.parent.name] ? 'replaced' : 'left' }
}

def inputsAmong(results, sheet, plan) {
    def inputs = plan.samples.collectMany { sample -> sample.bams + sample.coverage_bams + sample.bins.collect { bin -> bin.path } }
    def written = results.findAll { path -> path.exists() }.collect { path -> path.toRealPath() }.toSet()
    return inputs.collect { uri -> exactFile(uri) }.plus([sheet]).findAll { path -> path.toRealPath() in written }
}

def bamsToWrite(outdir, plan) {
    return plan.samples.collectMany { sample ->
        (0..<(sample.runs.size() + sample.long_runs.size())).collect { run -> outdir.resolve("${sample.name}/mapping/run${run + 1}.bam") }
    }
}

workflow READ_SHEET {
    take:
    ch_sheet // value: path
    settings // map: see main.nf

    main:
    ch_staged = ch_sheet.map { sheet -> stageable(sheet) }
    LIST_INPUTS(ch_staged)
    ch_inventory = ch_sheet.combine(LIST_INPUTS.out.paths).map { sheet, paths -> takeInventory(sheet, readJson(paths)) }
    CHECK_SHEET(ch_staged, ch_inventory)
    plan = CHECK_SHEET.out.plan
    samples = plan.combine(ch_sheet).flatMap { json, sheet ->
        def checked = readJson(json)
        // Raised here: from inside a function, Nextflow would show "Unexpected error" in place of the message.
        if (checked.faults) {
            error("The sample sheet has ${checked.faults.size()} fault(s), so nothing was run:\n  - ${checked.faults.join('\n  - ')}")
        }
        def unread = checked.samples.findAll { sample -> settings.uses_evaldna && sample.assembly && !sample.runs && !sample.bams }
        if (unread) {
            error("EvalDNA needs reads or alignments, and the sample '${unread[0].name}' has none")
        }
        if ((settings.uses_resmico || settings.uses_evaldna) && checked.samples.any { sample -> sample.long_runs }) {
            error('ResMiCo and EvalDNA know only short reads: use the default models for long ones')
        }
        def earlier = earlierResults(settings.outdir, checked, settings.uses_evaldna)
        if (earlier.left) {
            error("${earlier.left[0]}: is an earlier result, which this run would not replace. Use another --outdir.")
        }
        def run_wide = ['assembly.tsv', 'bins.tsv', 'ranking.tsv', 'multiqc/multiqc_report.html']
        def replaced = run_wide.collect { name -> settings.outdir.resolve(name) }.plus(earlier.replaced ?: [])
        def at_risk = inputsAmong(replaced + bamsToWrite(settings.outdir, checked), sheet, checked)
        if (at_risk) {
            error("${at_risk[0]}: would be overwritten. Use another --outdir.")
        }
        // They go now, or a run that stops would leave them among its own.
        replaced.each { path -> path.delete() }
        samplesOf(checked)
    }
    versions = CHECK_SHEET.out.versions

    emit:
    samples // [meta, inputs]
    plan // path
    versions // path
}
