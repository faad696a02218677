// No stub: the rest of the run takes its shape from this step's real output.
process LIST_INPUTS {
    input:
    path sheet, stageAs: 'sheet/*'

    output:
    path 'paths.json', emit: paths
    path 'versions.yml', emit: versions

    script:
    """
    list_inputs.py ${sheet} --pipeline-version ${workflow.manifest.version} > paths.json

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
    END_VERSIONS
    """
}
