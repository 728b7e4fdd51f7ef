# From a model's name to its files, and from lists of clips to shards of features.

from paralin.encoders import plan
from paralin.hub import folder_stamp

ENCODERS = {plan.encoder_key(encoder): encoder for encoder in plan.encoders_of(study)}
TUNED = {plan.tuned_key(encoder): encoder for encoder in ENCODERS.values() if encoder.finetune}
MODELS = {}


wildcard_constraints:
    model=NAME_PATTERN,
    encoder=NAME_PATTERN,
    layer=rf"\d+|{plan.LAST}",


localrules:
    download_model,
    check_encoder,
    describe_encoder,
    features,


def model_record(name):
    """The JSON that says where a hub model or a model folder is, and which revision."""
    MODELS[plan.model_key(name)] = name
    return f"models/{plan.model_key(name)}.json"


def encoder_record(encoder):
    """The JSON that describes an encoder and its layer."""
    return f"features/{plan.encoder_key(encoder)}/layer-{plan.layer_name(encoder)}.json"


def feature_shards(encoder, corpus, kind):
    key, layer = plan.encoder_key(encoder), plan.layer_name(encoder)
    return [plan.shard_path(key, corpus, kind, layer, shard) for shard in shards_of(corpus, "features")]


def frame_shards(encoder, corpus):
    """A corpus's shards of frames. Call this in an input function."""
    return feature_shards(encoder, corpus, "frames")


def pooled_shards(encoder, corpus):
    """A corpus's shards of mean features. Call this in an input function."""
    return feature_shards(encoder, corpus, "pooled")


def encoder_inputs(wildcards):
    """The weights to use and, for `auto`, the study's precision."""
    encoder = ENCODERS[wildcards.encoder]
    model = f"finetuned/{plan.tuned_key(encoder)}" if encoder.finetune else model_record(encoder.model)
    return {"model": model} | ({"resolved": "features/precision.json"} if encoder.precision == "auto" else {})


# A cluster job parses the workflow anew and may be asked for a model before any input function has named it.
for encoder in ENCODERS.values():
    model_record(encoder.model)


rule download_model:
    output:
        record="models/{model}.json",
    log:
        "logs/download_model/{model}.log",
    priority: 10
    conda:
        ENVIRONMENT
    params:
        **job(
            "download_model",
            model=lambda wildcards: MODELS[wildcards.model],
            watch=lambda wildcards: folder_stamp(MODELS[wildcards.model]),
            track_code=False,
        ),
    shell:
        "{params.command} {log:q}"


rule check_encoder:
    input:
        model=lambda wildcards: model_record(ENCODERS[wildcards.encoder].model),
    output:
        checked="features/{encoder}/checks/layer-{layer}.json",
    log:
        "logs/check_encoder/{encoder}-{layer}.log",
    priority: 10
    conda:
        ENVIRONMENT
    params:
        **job("check_encoder", layer=lambda wildcards: plan.layer_number(wildcards.layer)),
    shell:
        "{params.command} {log:q}"


rule precision:
    output:
        record="features/precision.json",
    log:
        "logs/precision.log",
    conda:
        ENVIRONMENT
    resources:
        gpu=1,
        mem_mb=lambda wildcards, attempt: 2_000 * attempt,
        runtime=lambda wildcards, attempt: plan.STARTING_MINUTES * attempt,
    params:
        **job("precision", track_code=False),
    shell:
        "{params.command} {log:q}"


rule describe_encoder:
    input:
        unpack(encoder_inputs),
        checked=rules.check_encoder.output.checked,
    output:
        record="features/{encoder}/layer-{layer}.json",
    log:
        "logs/describe_encoder/{encoder}-{layer}.log",
    conda:
        ENVIRONMENT
    params:
        **job("describe_encoder", precision=lambda wildcards: ENCODERS[wildcards.encoder].precision),
    shell:
        "{params.command} {log:q}"


# A rule's outputs are fixed, so each encoder has a rule. Layers show only in the names of the outputs, and so
# dropping one reruns nothing.
for extraction in plan.extractions(study):

    rule:
        name:
            extraction.rule
        input:
            unpack(encoder_inputs),
        output:
            shards=[
                plan.shard_path("{encoder}", "{corpus}", extraction.kind, layer, "{shard}")
                for layer in extraction.layers
            ],
        log:
            f"logs/{extraction.rule}/{{encoder}}/{{corpus}}/{{shard}}.log",
        wildcard_constraints:
            encoder=extraction.key,
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            gpu=1,
            mem_mb=lambda wildcards, attempt: 8_000 * attempt,
            runtime=lambda wildcards, attempt: attempt
            * plan.extraction_minutes(RESULTS / f"corpora/{wildcards.corpus}/shards.json", wildcards.shard),
        params:
            **job(
                "extract",
                precision=ENCODERS[extraction.key].precision,
                untracked={
                    "name": ENCODERS[extraction.key].model,
                    "clips": lambda wildcards: f"corpora/{wildcards.corpus}/lists/features/{wildcards.shard}.parquet",
                    "layers": [plan.layer_number(layer) for layer in extraction.layers],
                    "pooled": extraction.kind == "pooled",
                },
            ),
        shell:
            "{params.command} {log:q}"


include: "finetune.smk"


def all_features():
    """Every shard that the study needs, and the encoders' records."""
    wanted = plan.wanted(study)
    shards = [path for extraction in wanted for path in feature_shards(*extraction)]
    return shards + list(dict.fromkeys(encoder_record(encoder) for encoder, _, _ in wanted))
