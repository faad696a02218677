// Lays a sample's files out as `asmaudit simulate` does, and adds the model's inputs.
process COMPUTE_FEATURES {
    tag "${name}"
    label 'makes_dataset'
    label 'process_low'

    input:
    tuple val(name), val(places), path(files, stageAs: 'part*')
    val model

    output:
    path "${name}"

    script:
    def copies = [places, files].transpose().collect { place, part -> "install -D -m 644 -p ${part} ${name}/${place}" }
    """
    ${copies.join('\n    ')}
    touch ${name}/*/*.csi
    simulation_step.py features ${name} ${model}
    """

    stub:
    """
    mkdir ${name}
    """
}
