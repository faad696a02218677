process EVALUATE_CONTIGS {
    label 'makes_model'
    label 'process_medium'
    label 'process_gpu'

    input:
    path samples, stageAs: 'dataset/*'
    path model
    val device

    output:
    path 'evaluation'

    script:
    """
    asmaudit evaluate contigs --dataset dataset --model ${model} --outdir evaluation --device ${device} --threads ${task.cpus}
    """

    stub:
    """
    mkdir evaluation
    """
}
