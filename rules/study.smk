"""The study, and what every rule file uses."""

import json
import sys
from pathlib import Path

from paralin.config.base import NAME_PATTERN
from paralin.config.load import parse_study
from paralin.errors import InputError
from paralin.workflow.calls import Scripts

ROOT = Path(str(workflow.current_basedir)).absolute().parent
ENVIRONMENT = str(ROOT / "envs" / "paralin.yaml")
job = Scripts(ROOT / "workflow_scripts").job

# The demo is loaded only when no study is given, or Snakemake would merge the two.
if not config:

    configfile: str(ROOT / "config.yaml")


try:
    study = parse_study(config, Path((workflow.overwrite_configfiles or [ROOT / "config.yaml"])[-1]))
except InputError as error:
    sys.exit(f"paralin: {error}")


workdir: study.results


wildcard_constraints:
    corpus=NAME_PATTERN,
    analysis=NAME_PATTERN,
    shard="[0-9a-f]{16}",
    k=r"\d+",
