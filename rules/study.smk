# The study, and what every rule file uses.

import json
import os
import sys
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from paralin.config.base import NAME_PATTERN
from paralin.config.load import parse_study
from paralin.errors import InputError
from paralin.workflow.calls import Scripts
from paralin.workflow.locks import announce_run
from paralin.workflow.source import study_from

ROOT = Path(str(workflow.current_basedir)).absolute().parent
ENVIRONMENT = str(ROOT / "envs" / "paralin.yaml")
IS_MODULE = not workflow.modifier.is_main_snakefile()

try:
    if IS_MODULE:
        study = parse_study(config, Path("the module's config"))
    else:
        study = study_from(
            workflow.overwrite_configfiles, workflow.config_settings.config, ROOT / "config.yaml"
        )
except InputError as error:
    sys.exit(f"paralin: {error}")

# Rules name their files relative to the results. Snakemake keeps its record of what is up to date in the
# working folder, so that has to be the same wherever a run is started. A module may not change it.
if IS_MODULE:
    RESULTS = Path(workflow.modifier.path_modifier.prefix or study.results).absolute()
    workflow.modifier.path_modifier.prefix = str(RESULTS) + os.sep
else:

    workdir: study.results

    RESULTS = Path.cwd()
    if workflow.is_main_process:
        announce_run(RESULTS)


job = Scripts(ROOT / "workflow_scripts", RESULTS).job


wildcard_constraints:
    corpus=NAME_PATTERN,
    analysis=NAME_PATTERN,
    shard="[0-9a-f]{16}",
    k=r"\d+",
