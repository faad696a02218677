process METAQUAST {
    tag "${name} ${assembler}"
    label 'process_low'

    input:
    tuple val(name), val(assembler), path('assembly/assembly.fa.gz'), path(recipe), path('genomes')

    output:
    tuple val(name), val(assembler), path('assembly/*.tsv')

    script:
    """
    simulation_step.py label ${recipe} assembly --threads ${task.cpus}
    """

    stub:
    """
    touch assembly/{alignments,breakpoints,quast}.tsv
    """
}
