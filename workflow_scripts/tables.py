from paralin.jobs import run_job
from paralin.report.tables import write_tables

run_job(write_tables)
