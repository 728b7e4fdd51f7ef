# What planning needs to know of the corpora.

from snakemake.exceptions import IncompleteCheckpointException

from paralin.alignment.stamps import textgrid_stamp
from paralin.corpora.source import download_folder
from paralin.corpora.stamps import corpus_stamp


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
        if name in study.vowel_corpora and corpus.alignment.path:
            textgrid_stamp(corpus.alignment.path)
    except InputError as error:
        sys.exit(f"paralin: {error}")


def scan_summary(corpus):
    """A corpus's lists of each kind, and the hash of its emotion `labels`."""
    return json.loads(Path(checkpoints.scan.get(corpus=corpus).output.shards).read_text())


def shards_of(corpus, kind):
    """The seconds of audio in each of a corpus's lists, by name. `kind` is features or alignment."""
    return {shard["name"]: shard["seconds"] for shard in scan_summary(corpus)[kind]}


def hours_in(corpus, kind="features", shard=None):
    """The hours of audio in one of a corpus's lists, or else in all of them."""
    try:
        seconds = shards_of(corpus, kind)
    except IncompleteCheckpointException:  # Snakemake asks again after the scan.
        return 0
    return seconds.get(shard, sum(seconds.values())) / 3600
