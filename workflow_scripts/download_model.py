from paralin.hub import record_model
from paralin.jobs import run_job

run_job(record_model)
