"""The statistics of the cross-lingual vowel study."""
