from paralin.jobs import run_job
from paralin.units.assign import assign_corpora

run_job(assign_corpora)
