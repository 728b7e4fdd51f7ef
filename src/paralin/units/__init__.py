"""Discrete speech units: the sample, the codebook and the assignment."""
