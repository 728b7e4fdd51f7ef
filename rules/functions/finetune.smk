# What an encoder's fine-tuning starts from.


def finetuning(wildcards):
    return TUNED[wildcards.tuned].finetune


def untuned_model(wildcards):
    return model_record(TUNED[wildcards.tuned].model)


def tuning_table(wildcards):
    return checkpoints.scan.get(corpus=finetuning(wildcards).corpus).output.utterances


def model_once_scanned(wildcards):
    tuning_table(wildcards)
    return untuned_model(wildcards)
