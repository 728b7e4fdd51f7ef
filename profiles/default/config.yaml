# Snakemake loads this for every run of the workflow. Its keys outrank those of --profile.
rerun-incomplete: true
# A table that was written again with the same content then reruns nothing, even that of a large corpus.
max-checksum-file-size: 100MB
