"""One reader a corpus format. See `paralin.corpora.formats`."""
