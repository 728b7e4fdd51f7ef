"""From a corpus on disk to its utterance table and its lists of clips."""

from paralin.corpora.stamps import corpus_stamp


localrules:
    scan,


checkpoint scan:
    output:
        utterances="corpora/{corpus}/utterances.parquet",
        excluded="corpora/{corpus}/excluded/scan.parquet",
        shards="corpora/{corpus}/shards.json",
    log:
        "logs/scan/{corpus}.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "scan",
            name=lambda wildcards: wildcards.corpus,
            corpus=lambda wildcards: study.corpora[wildcards.corpus],
            needs_audio=lambda wildcards: study.needs_audio(wildcards.corpus),
            untracked={"shard_seconds": study.shard_seconds},
            watch=lambda wildcards: corpus_stamp(study.corpora[wildcards.corpus]),
        ),
    shell:
        "{params.command} {log:q}"


def shards_of(corpus, kind):
    """The seconds of audio in each of a corpus's lists, by name. `kind` is features or alignment."""
    listing = Path(checkpoints.scan.get(corpus=corpus).output.shards)
    return {shard["name"]: shard["seconds"] for shard in json.loads(listing.read_text())[kind]}
