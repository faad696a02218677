// No stub: the rest of the run takes its shape from this step's real output.
process UNPACK_DEMO {
    input:
    path archive

    output:
    path 'demo/samplesheet.csv', emit: sheet
    path 'demo', emit: folder
    path 'versions.yml', emit: versions

    script:
    """
    unpack_demo.py ${archive} demo

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        asmaudit: "\$(asmaudit --version)"
        art: "\$(art_illumina 2>&1 | sed -n 's/.*Version \\([0-9.]*\\).*/\\1/p' || true)"
    END_VERSIONS
    """
}
