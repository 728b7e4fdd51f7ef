from paralin.jobs import run_job
from paralin.vowels.controls import check_controls

run_job(check_controls)
