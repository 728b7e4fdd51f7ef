# What a variant's training starts from.


def starting_model(wildcards):
    return model_record(DIALOGUE.encoder.model) if RECIPES[wildcards.variant].hears_audio else LANGUAGE_MODEL


def speech_inputs(wildcards):
    speech = {
        "speech": rules.prepare_turns.output.speech,
        "encoder": encoder_record(DIALOGUE.encoder),
        "encoder_weights": encoder_weights(DIALOGUE.encoder),
    }
    return speech if RECIPES[wildcards.variant].reads_features else {}


def training_of(wildcards):
    return DIALOGUE.training_of(wildcards.variant)
