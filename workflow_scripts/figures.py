from paralin.jobs import run_job
from paralin.report.figures import draw_figures

run_job(draw_figures)
