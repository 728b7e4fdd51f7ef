from paralin.dialogue.turns import prepare_turns
from paralin.jobs import run_job

run_job(prepare_turns)
