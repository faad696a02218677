// No stub: the rest of the run takes its shape from this step's real output.
process CHECK_SHEET {
    input:
    path sheet, stageAs: 'sheet/*'
    tuple val(places), val(uris), path(inputs, stageAs: 'input*/*', arity: '0..*')

    output:
    path 'plan.json', emit: plan
    path 'versions.yml', emit: versions

    script:
    def staged = [uris, inputs.collect { input -> input.toString() }].transpose().collectEntries()
    def inventory = groovy.json.JsonOutput.toJson([places: places, staged: staged])
    """
    cat <<'END_INVENTORY' > inventory.json
    ${inventory}
    END_INVENTORY
    check_sheet.py ${sheet} inventory.json > plan.json

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """
}
