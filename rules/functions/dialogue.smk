# What a variant's training starts from.

from paralin.encoders.plan import tuned_key


def starting_model(wildcards):
    return model_record(DIALOGUE.encoder.model) if RECIPES[wildcards.variant].hears_audio else LANGUAGE_MODEL


def speech_inputs(wildcards):
    tuned = tuned_key(DIALOGUE.encoder)
    speech = {
        "speech": rules.prepare_turns.output.speech,
        "encoder": encoder_record(DIALOGUE.encoder),
        "encoder_weights": f"finetuned/{tuned}" if tuned else model_record(DIALOGUE.encoder.model),
    }
    return speech if RECIPES[wildcards.variant].reads_features else {}


def training_of(wildcards):
    return DIALOGUE.training_of(wildcards.variant)
