"""A fingerprint of a corpus's files that is quick enough to take at every run."""

from paralin.config.corpus import Corpus


def corpus_stamp(corpus: Corpus) -> str:
    """Change whenever a file of the corpus does."""
    assert corpus.path is not None
    return str(corpus.path.stat().st_mtime_ns)
