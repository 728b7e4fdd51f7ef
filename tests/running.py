"""Run the workflow as a user would."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def write_study(folder, **settings):
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump({"results": "out", **settings}, allow_unicode=True, sort_keys=False))
    return path


def snakemake(study, *arguments, check=True, cwd=ROOT, env=None):
    """Returns all that was printed. Targets come first among the arguments."""
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2", "-s", ROOT / "Snakefile"]
    done = subprocess.run(
        [*command, "--configfile", study],
        cwd=cwd,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == check, done.stdout
    return done.stdout


def jobs_in(output):
    """How many jobs of each rule a run started, or a dry run would start."""
    return Counter(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", output, re.MULTILINE))
