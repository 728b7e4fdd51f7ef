# What a corpus is aligned with, in which parts, and how much work that is.

from paralin.alignment import plan as alignment_plan


def aligned_corpus(wildcards):
    return study.corpora[wildcards.corpus]


def aligner_of(wildcards):
    """The folder of the models that align a corpus, as a list that is empty for given TextGrids."""
    folders = {"train": ["trained"], "pretrained": ["pretrained"], "textgrid": []}
    return [
        f"corpora/{wildcards.corpus}/alignment/{name}"
        for name in folders[alignment_plan.method_of(aligned_corpus(wildcards))]
    ]


def aligned_parts(wildcards):
    given = alignment_plan.method_of(aligned_corpus(wildcards)) == "textgrid"
    parts = ["textgrids"] if given else shards_of(wildcards.corpus, "alignment")
    return [f"corpora/{wildcards.corpus}/alignment/{part}.parquet" for part in parts]


def alignment_list(corpus, shard):
    return f"corpora/{corpus}/lists/alignment/{shard}.parquet"


def hours_to_align(wildcards):
    """The hours of audio in a job's shard, or else in its corpus."""
    shard = wildcards.get("shard")
    return hours_in(wildcards.corpus, "alignment" if shard else "features", shard)


def hours_to_train(wildcards):
    return min(hours_to_align(wildcards), aligned_corpus(wildcards).alignment.training_seconds / 3600)
