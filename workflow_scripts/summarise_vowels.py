from paralin.jobs import run_job
from paralin.report.summarise import summarise_vowels

run_job(summarise_vowels)
