from paralin.jobs import run_job
from paralin.units.sample import draw_sample

run_job(draw_sample)
