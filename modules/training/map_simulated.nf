process MAP_SIMULATED {
    tag "${name} ${assembler} ${mapping}"
    label 'process_medium'

    input:
    tuple val(name), val(assembler), val(mapping), path(recipe), path(fasta, stageAs: 'given/*'), path('reads'), path('genomes')

    output:
    tuple val(name), val(assembler), path("${assembler}/*.bam*")

    script:
    """
    mv given ${assembler}
    simulation_step.py map ${recipe} ${assembler} ${mapping} --threads ${task.cpus}
    """

    stub:
    """
    mkdir ${assembler}
    touch ${assembler}/${mapping}.bam{,.csi}
    """
}
