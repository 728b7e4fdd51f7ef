"""What the Snakefile needs while it plans a run. Imports nothing heavy."""
