# The environment that the rules declare. Jobs always run in the Python that runs Snakemake.
channels:
  - conda-forge
dependencies:
  - python =3.11
