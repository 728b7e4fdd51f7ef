ANALYSES = study.vowels.analyses(study.seed)


def shards_by_corpus(wildcards):
    encoder = ANALYSES[wildcards.analysis].encoder
    return [(corpus, shard) for corpus in study.vowel_corpora for shard in frame_shards(encoder, corpus)]


def all_shards(wildcards):
    return [shard for _, shard in shards_by_corpus(wildcards)]


def hours_of_audio(wildcards):
    try:
        return sum(sum(shards_of(corpus, "features").values()) for corpus in study.vowel_corpora) / 3600
    except IncompleteCheckpointException:  # Snakemake asks again after the scan.
        return 0
