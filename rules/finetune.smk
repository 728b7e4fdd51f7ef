# Fine-tuning of an encoder to recognise emotions.

from paralin.training.plan import training_memory_mb, training_minutes, tuning_stamp


include: "functions/finetune.smk"


# The utterance table is no input here, or a changed transcript would rerun every extraction.
rule finetune:
    input:
        pretrained=model_once_scanned,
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
            utterances=lambda wildcards: f"corpora/{finetuning(wildcards).corpus}/utterances.parquet",
            watch=lambda wildcards: tuning_stamp(Path(tuning_table(wildcards))),
            checkpoints=lambda wildcards: f"checkpoints/finetune/{wildcards.tuned}",
        ),
    shell:
        "{params.command} {log:q}"
