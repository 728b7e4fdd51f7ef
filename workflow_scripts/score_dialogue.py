from paralin.dialogue.scores import score_runs
from paralin.jobs import run_job

run_job(score_runs)
