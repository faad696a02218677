process EVALUATE_CONTIGS {
    label 'process_medium'

    input:
    path samples, stageAs: 'dataset/*'
    path model

    output:
    path 'evaluation'

    script:
    """
    asmaudit evaluate contigs --dataset dataset --model ${model} --outdir evaluation --threads ${task.cpus}
    """

    stub:
    """
    mkdir evaluation
    """
}
