"""Corpora as they are distributed, read into one utterance table."""
