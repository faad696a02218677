include { readJson    } from '../modules/files'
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
    def present = found.unique().findAll { path -> path.exists() && !path.isDirectory() && !(path.toUriString() =~ /[$*?{}\[\]]/) }
    return [places, present.collect { path -> path.toUriString() }, present]
}

def samplesOf(plan) {
    return plan.samples.collect { sample ->
        def inputs = [
            assembly: sample.assembly ? exactFile(sample.assembly) : null,
            runs: sample.runs.collect { mates -> mates.collect { mate -> exactFile(mate) } },
            bams: sample.bams.collect { bam -> exactFile(bam) },
            coverage_bams: sample.coverage_bams.collect { bam -> exactFile(bam) },
            bins: sample.bins.collect { bin -> bin + [path: exactFile(bin.path)] },
        ]
        [[id: sample.id, name: sample.name, bases: sample.bases], inputs]
    }
}

workflow READ_SHEET {
    take:
    ch_sheet // value: path
    needs_reads // whether every assembly must have them

    main:
    LIST_INPUTS(ch_sheet)
    ch_inventory = ch_sheet.combine(LIST_INPUTS.out.paths).map { sheet, paths -> takeInventory(sheet, readJson(paths)) }
    CHECK_SHEET(ch_sheet, ch_inventory)
    plan = CHECK_SHEET.out.plan
    samples = plan.flatMap { json ->
        def checked = readJson(json)
        // Raised here: from inside a function, Nextflow would show "Unexpected error" in place of the message.
        if (checked.faults) {
            error("The sample sheet has ${checked.faults.size()} fault(s), so nothing was run:\n  - ${checked.faults.join('\n  - ')}")
        }
        def unread = checked.samples.findAll { sample -> needs_reads && sample.assembly && !sample.runs && !sample.bams }
        if (unread) {
            error("EvalDNA needs reads or alignments, and the sample '${unread[0].name}' has none")
        }
        samplesOf(checked)
    }
    versions = CHECK_SHEET.out.versions

    emit:
    samples // [meta, inputs]
    plan // path
    versions // path
}
