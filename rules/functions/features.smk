# The paths of models, encoders and shards, for the rules that make them and those that read them.

from paralin.encoders import plan

ENCODERS = {plan.encoder_key(encoder): encoder for encoder in plan.encoders_of(study)}
TUNED = {plan.tuned_key(encoder): encoder for encoder in ENCODERS.values() if encoder.finetune}
TRIALS = {trial.key: trial for trial in plan.trials(study)}
MODELS = {}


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


def feature_list(corpus, shard):
    return f"corpora/{corpus}/lists/features/{shard}.parquet"


def precision_record(key):
    return f"features/{key}/precision.json"


def trial_record(key, layer):
    return f"features/{key}/checks/bfloat16-{layer}.json"


def tried(key, layer):
    """An input that has a new layer tried in bfloat16 before it is extracted."""
    return [ancient(trial_record(key, layer))] if key in TRIALS else []


def trial_lists(wildcards):
    corpora = TRIALS[wildcards.encoder].corpora
    return [[feature_list(corpus, shard) for shard in shards_of(corpus, "features")] for corpus in corpora]


def after_trial_scans(wildcards):
    """Wait for the scans, but take no file of theirs as an input."""
    trial_lists(wildcards)
    return []


def encoder_weights(encoder):
    """The folder that fine-tuning makes, or else the model's record."""
    return f"finetuned/{plan.tuned_key(encoder)}" if encoder.finetune else model_record(encoder.model)


def encoder_inputs(wildcards):
    """The weights to use and, for `auto`, the precision that was chosen."""
    resolved = {"resolved": precision_record(wildcards.encoder)} if wildcards.encoder in TRIALS else {}
    return {"model": encoder_weights(ENCODERS[wildcards.encoder])} | resolved


def all_features():
    """Every shard that the study needs, and the encoders' records."""
    wanted = plan.wanted(study)
    shards = [path for extraction in wanted for path in feature_shards(*extraction)]
    return shards + list(dict.fromkeys(encoder_record(encoder) for encoder, _, _ in wanted))


# A cluster job parses the workflow anew and may be asked for a model before any input function has named it.
for encoder in ENCODERS.values():
    model_record(encoder.model)
