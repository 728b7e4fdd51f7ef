from paralin.alignment.pretrained import fetch_models
from paralin.jobs import run_job

run_job(fetch_models)
