from paralin.alignment.environment import prepare_mfa
from paralin.jobs import run_job

run_job(prepare_mfa)
