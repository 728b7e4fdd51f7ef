from paralin.jobs import run_job
from paralin.report.bundle import write_bundle

run_job(write_bundle)
