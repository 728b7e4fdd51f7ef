"""From a model's name to its files, and from lists of clips to shards of features."""

from paralin.encoders import plan
from paralin.hub import folder_stamp

ENCODERS = {plan.encoder_key(encoder): encoder for encoder in plan.encoders_of(study)}
MODELS = {}


wildcard_constraints:
    model=NAME_PATTERN,
    encoder=NAME_PATTERN,
    layer=rf"\d+|{plan.LAST}",


localrules:
    download_model,


def model_record(name):
    """The JSON that says where a hub model or a model folder is, and which revision."""
    MODELS[plan.model_key(name)] = name
    return f"models/{plan.model_key(name)}.json"


def encoder_record(encoder):
    """The JSON that describes an encoder and its layer."""
    return f"features/{plan.encoder_key(encoder)}/layer-{plan.layer_name(encoder)}.json"


def feature_shards(kind, key, corpus, layer):
    return [f"features/{key}/{corpus}/{kind}-{layer}/{shard}.parquet" for shard in shards_of(corpus, "features")]


def frame_shards(encoder, corpus):
    """A corpus's shards of frames. Call this in an input function."""
    return feature_shards("frames", plan.encoder_key(encoder), corpus, plan.layer_name(encoder))


def pooled_shards(encoder, corpus):
    """A corpus's shards of mean features. Call this in an input function."""
    return feature_shards("pooled", plan.encoder_key(encoder), corpus, plan.layer_name(encoder))


# A cluster job parses the workflow anew and may be asked for a model before any input function has named it.
for encoder in ENCODERS.values():
    model_record(encoder.model)


rule download_model:
    output:
        record="models/{model}.json",
    log:
        "logs/download_model/{model}.log",
    conda:
        ENVIRONMENT
    priority: 10
    params:
        **job(
            "download_model",
            model=lambda wildcards: MODELS[wildcards.model],
            watch=lambda wildcards: folder_stamp(MODELS[wildcards.model]),
            track_code=False,
        ),
    shell:
        "{params.command} {log:q}"
