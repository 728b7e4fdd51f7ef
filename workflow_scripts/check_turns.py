from paralin.dialogue.turns import check_turns
from paralin.jobs import run_job

run_job(check_turns)
