from paralin.jobs import run_job
from paralin.units.precision import record_precision

run_job(record_precision)
