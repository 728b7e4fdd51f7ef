from paralin.alignment.align import align_list
from paralin.jobs import run_job

run_job(align_list)
