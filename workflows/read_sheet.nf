include { readJson    } from '../modules/files'
include { LIST_INPUTS } from '../modules/list_inputs'
include { CHECK_SHEET } from '../modules/check_sheet'

def exactFile(uri) {
    return file(uri, glob: false)
}

// What the sheet's cells point at, and those of the files that exist. Only Nextflow can see every kind of storage.
def takeInventory(sheet, cells) {
    def places = [:]
    def found = []
    cells.each { cell ->
        def path = cell.contains('://') ? exactFile(cell) : sheet.resolveSibling(cell).normalize()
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
            binners: sample.bins.collect { bin -> bin.binner },
            bins: sample.bins.collect { bin -> exactFile(bin.file) },
        ]
        [[id: sample.id, name: sample.name], inputs]
    }
}

workflow READ_SHEET {
    take:
    ch_sheet // value: path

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
        samplesOf(checked)
    }
    versions = CHECK_SHEET.out.versions

    emit:
    samples // [meta, inputs]
    plan // path
    versions // path
}
