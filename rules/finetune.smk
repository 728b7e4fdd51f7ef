# Fine-tuning of an encoder to recognise emotions.

from paralin.training.plan import training_memory_mb, training_minutes


def finetuning(wildcards):
    return TUNED[wildcards.tuned].finetune


def untuned_model(wildcards):
    return model_record(TUNED[wildcards.tuned].model)


rule finetune:
    input:
        utterances=lambda wildcards: f"corpora/{finetuning(wildcards).corpus}/utterances.parquet",
        pretrained=untuned_model,
    output:
        model=directory("finetuned/{tuned}"),
    log:
        "logs/finetune/{tuned}.log",
    wildcard_constraints:
        tuned=NAME_PATTERN,
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        gpu=lambda wildcards: finetuning(wildcards).training.gpus,
        mem_mb=lambda wildcards, attempt: training_memory_mb(
            RESULTS / untuned_model(wildcards), finetuning(wildcards).training, attempt
        ),
        runtime=lambda wildcards, attempt: training_minutes(finetuning(wildcards).training, 1, True, attempt),
    params:
        **job(
            "finetune",
            settings=finetuning,
            seed=study.seed,
            checkpoints=lambda wildcards: f"checkpoints/finetune/{wildcards.tuned}",
        ),
    shell:
        "{params.command} {log:q}"
