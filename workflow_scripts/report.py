from paralin.jobs import run_job
from paralin.report.page import write_page

run_job(write_page)
