# For `snakemake --profile slurm` and `paralin run study.yaml --profile slurm`. See docs/cluster.md.
# The rules state their own GPUs, memory and time, which grow with each retry.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
show-failed-logs: true
# With sacct, Snakemake waits for ever after a scancel, and wherever accounting is off.
slurm-status-command: squeue
default-resources:
  mem_mb: 4000 * attempt
  runtime: 30 * attempt
