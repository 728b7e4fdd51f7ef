"""The vowels stage."""
