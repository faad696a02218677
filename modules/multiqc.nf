process MULTIQC {
    input:
    path content

    output:
    path 'multiqc_report.html', emit: report
    path 'multiqc_data', emit: data
    path 'versions.yml', emit: versions

    script:
    def args = task.ext.args ?: ''
    """
    multiqc --strict --config ${content}/multiqc_config.yaml ${args} ${content}/

    cat <<-END_VERSIONS > versions.yml
    "${task.process}":
        multiqc: "\$(python3 -c 'from importlib.metadata import version; print(version("multiqc"))')"
    END_VERSIONS
    """

    stub:
    """
    mkdir multiqc_data
    touch multiqc_report.html versions.yml
    """
}
