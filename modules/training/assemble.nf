process ASSEMBLE {
    tag "${name}"
    label 'process_high'

    input:
    tuple val(name), path(recipe), path('reads'), path('genomes')

    output:
    tuple val(name), path('*/assembly.fa.gz', arity: '1..*')

    script:
    """
    simulation_step.py assemble ${recipe} --threads ${task.cpus}
    """

    stub:
    """
    mkdir megahit
    touch megahit/assembly.fa.gz
    """
}
