from paralin.jobs import run_job
from paralin.synthesis.corpus import synthesise_corpus

run_job(synthesise_corpus)
