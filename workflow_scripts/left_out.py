from paralin.jobs import run_job
from paralin.units.selection import list_left_out

run_job(list_left_out)
