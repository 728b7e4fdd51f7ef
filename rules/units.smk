# From frame features to discrete units: the balanced sample, a codebook for each k, and each frame's unit.


include: "functions/units.smk"


localrules:
    check_labels,


rule check_labels:
    input:
        utterances=expand(rules.scan.output.utterances, corpus=study.vowel_corpora),
    output:
        checked="units/labels.parquet",
    log:
        "logs/check_labels.log",
    priority: 100
    conda:
        ENVIRONMENT
    params:
        **job(
            "check_labels",
            corpora=study.vowel_corpora,
            emotions=study.vowels.emotions,
            sentences=study.vowels.sample.sentences,
            equal_corpora=study.vowels.sample.equal_corpora,
            largest_k=max(study.vowels.clusters),
        ),
    shell:
        "{params.command} {log:q}"


rule left_out:
    input:
        utterances=rules.scan.output.utterances,
        shards=lambda wildcards: frame_shards(study.vowels.encoder, wildcards.corpus),
        labels=ancient(rules.check_labels.output.checked),
    output:
        excluded="corpora/{corpus}/excluded/vowels.parquet",
    log:
        "logs/left_out/{corpus}.log",
    priority: 100
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * attempt,
        runtime=lambda wildcards, attempt: 15 * attempt,
    params:
        **job(
            "left_out",
            corpus=lambda wildcards: wildcards.corpus,
            emotions=study.vowels.emotions,
            max_failed=lambda wildcards: study.corpora[wildcards.corpus].max_failed,
        ),
    shell:
        "{params.command} {log:q}"


# The utterance tables are no inputs here, or a changed transcript would fit every codebook again.
rule sample:
    input:
        trial_of_analysis,
        shards=all_shards,
        phones=expand(
            "corpora/{corpus}/phones.parquet",
            corpus=study.vowel_corpora if study.vowels.sample.vowels_only else [],
        ),
    output:
        frames="units/{analysis}/sample.npy",
        counts="units/{analysis}/sample.csv",
    log:
        "logs/sample/{analysis}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, attempt: int(2000 + 5 * hours_of_audio(wildcards)) * attempt,
        runtime=lambda wildcards, attempt: int(10 + hours_of_audio(wildcards) / 10) * attempt,
    params:
        **job(
            "sample",
            utterances={corpus: f"corpora/{corpus}/utterances.parquet" for corpus in study.vowel_corpora},
            emotions=study.vowels.emotions,
            settings=study.vowels.sample,
            seed=study.seed,
            watch=lambda wildcards: [scan_summary(corpus)["labels"] for corpus in study.vowel_corpora],
        ),
    shell:
        "{params.command} {log:q}"


rule codebook:
    input:
        frames=lambda wildcards: f"units/{ANALYSES[wildcards.analysis].sample}/sample.npy",
    output:
        codebook="units/{analysis}/k{k}/codebook.safetensors",
        summary="units/{analysis}/k{k}/codebook.json",
    log:
        "logs/codebook/{analysis}/k{k}.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: 1 + int(wildcards.k) // 500
    resources:
        mem_mb=lambda wildcards, input, attempt: int(3000 + input.size_mb) * attempt,
        runtime=lambda wildcards, input, attempt: int(10 + input.size_mb / 200) * attempt,
    params:
        **job(
            "codebook",
            k=lambda wildcards: int(wildcards.k),
            seed=lambda wildcards: ANALYSES[wildcards.analysis].seed,
            method=study.vowels.codebook.method,
        ),
    shell:
        "{params.command} {log:q}"


rule units:
    input:
        shards=all_shards,
        codebook=rules.codebook.output.codebook,
    output:
        units="units/{analysis}/k{k}/units.parquet",
    log:
        "logs/units/{analysis}/k{k}.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: 1 + int(wildcards.k) // 500
    resources:
        mem_mb=lambda wildcards, attempt: 3000 * attempt,
        runtime=lambda wildcards, attempt: int(10 + hours_of_audio(wildcards) / 5) * attempt,
    params:
        **job(
            "units",
            corpus_of_shard=lambda wildcards: [corpus for corpus, _ in shards_by_corpus(wildcards)],
        ),
    shell:
        "{params.command} {log:q}"
