from paralin.jobs import run_job
from paralin.training.finetune import finetune_encoder

# Training on several GPUs starts processes that import this file.
if __name__ == "__main__":
    run_job(finetune_encoder)
