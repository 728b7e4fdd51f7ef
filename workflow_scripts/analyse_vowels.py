from paralin.jobs import run_job
from paralin.vowels.analysis import analyse_vowels

run_job(analyse_vowels)
