ANALYSES = study.analyses


def shards_by_corpus(wildcards):
    encoder = ANALYSES[wildcards.analysis].encoder
    return [(corpus, shard) for corpus in study.vowel_corpora for shard in frame_shards(encoder, corpus)]


def all_shards(wildcards):
    return [shard for _, shard in shards_by_corpus(wildcards)]


def trial_of_analysis(wildcards):
    encoder = ANALYSES[wildcards.analysis].encoder
    return tried(plan.encoder_key(encoder), plan.layer_name(encoder))


def hours_of_audio(wildcards):
    return sum(hours_in(corpus) for corpus in study.vowel_corpora)
