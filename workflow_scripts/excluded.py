from paralin.jobs import run_job
from paralin.report.excluded import list_exclusions

run_job(list_exclusions)
