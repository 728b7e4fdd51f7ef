from paralin.jobs import run_job
from paralin.report.summarise import summarise_dialogue

run_job(summarise_dialogue)
