"""What the kernels for a CPU are built from. Numba, whose import is slow, comes only with `vectors`."""

LANES = 16
"""A kernel takes so many numbers at once."""
