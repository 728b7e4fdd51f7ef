from paralin.jobs import run_job
from paralin.units.fit import fit_to_sample

run_job(fit_to_sample)
