# From a corpus on disk to its utterance table and its lists of clips.

from paralin.corpora.source import download_folder
from paralin.corpora.stamps import corpus_stamp


localrules:
    download_corpus,


def stamp_of(corpus):
    return corpus_stamp(study.corpora[corpus], study.needs_audio(corpus), RESULTS)


def made_by_rule(wildcards):
    """The scan's input, where a rule synthesises or downloads the corpus."""
    corpus = study.corpora[wildcards.corpus]
    if corpus.format == "synthetic":
        return {"synthesised": f"corpora/{wildcards.corpus}/source"}
    return {} if corpus.path else {"download": f"corpora/{wildcards.corpus}/download.json"}


def look_over(name):
    """Stamp a corpus now: from within a rule, its message would come with a traceback."""
    corpus = study.corpora[name]
    # Snakemake can't see that the cache was emptied.
    if corpus.url and not download_folder(corpus).exists():
        (RESULTS / "corpora" / name / "download.json").unlink(missing_ok=True)
    try:
        stamp_of(name)
    except InputError as error:
        sys.exit(f"paralin: {error}")


if workflow.is_main_process:
    for name in study.used_corpora:
        look_over(name)


rule download_corpus:
    output:
        receipt="corpora/{corpus}/download.json",
    log:
        "logs/download_corpus/{corpus}.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "download_corpus",
            untracked={"corpus": lambda wildcards: study.corpora[wildcards.corpus]},
            watch=lambda wildcards: str(download_folder(study.corpora[wildcards.corpus])),
            track_code=False,
        ),
    shell:
        "{params.command} {log:q}"


checkpoint scan:
    input:
        unpack(made_by_rule),
    output:
        utterances="corpora/{corpus}/utterances.parquet",
        excluded="corpora/{corpus}/excluded/scan.parquet",
        shards="corpora/{corpus}/shards.json",
        record="corpora/{corpus}/corpus.json",
    log:
        "logs/scan/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: min(1 + stamp_of(wildcards.corpus).megabytes // 100, 8)
    resources:
        mem_mb=lambda wildcards, attempt: attempt * stamp_of(wildcards.corpus).scan_mb,
        runtime=lambda wildcards, attempt: attempt * stamp_of(wildcards.corpus).scan_minutes,
    params:
        **job(
            "scan",
            name=lambda wildcards: wildcards.corpus,
            corpus=lambda wildcards: study.corpora[wildcards.corpus],
            needs_audio=lambda wildcards: study.needs_audio(wildcards.corpus),
            untracked={"shard_seconds": study.shard_seconds, "results": RESULTS},
            watch=lambda wildcards: stamp_of(wildcards.corpus).digest,
        ),
    shell:
        "{params.command} {log:q}"


def scan_summary(corpus):
    """A corpus's lists of each kind, and the hash of its emotion `labels`."""
    return json.loads(Path(checkpoints.scan.get(corpus=corpus).output.shards).read_text())


def shards_of(corpus, kind):
    """The seconds of audio in each of a corpus's lists, by name. `kind` is features or alignment."""
    return {shard["name"]: shard["seconds"] for shard in scan_summary(corpus)[kind]}
