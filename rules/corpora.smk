# From a corpus on disk to its utterance table and its lists of clips.


include: "functions/corpora.smk"


localrules:
    download_corpus,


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
