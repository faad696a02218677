process MAP_SIMULATED {
    tag "${name} ${assembler} ${mapping}"
    label 'process_medium'

    input:
    tuple val(name), val(assembler), val(mapping), path('assembly/assembly.fa.gz'), path('reads')

    output:
    tuple val(name), val(assembler), path('assembly/*.bam*')

    script:
    """
    simulation_step.py map assembly ${mapping} --threads ${task.cpus}
    """

    stub:
    """
    touch assembly/${mapping}.bam{,.csi}
    """
}
