from paralin.encoders.precision import record_precision
from paralin.jobs import run_job

run_job(record_precision)
