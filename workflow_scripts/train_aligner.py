from paralin.alignment.train import train_model
from paralin.jobs import run_job

run_job(train_model)
