from paralin.jobs import run_job
from paralin.units.selection import check_labels

run_job(check_labels)
