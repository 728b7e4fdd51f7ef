"""From a study file to a `Study`, or to one message that says what is wrong with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from paralin.config.study import Study
from paralin.errors import InputError


def load_study(path: Path) -> Study:
    """Read and check a study file."""
    try:
        settings = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path} can't be read as a study file: {error}") from error
    return parse_study(settings, path)


def parse_study(settings: Mapping[str, Any], path: Path) -> Study:
    """Check the settings that came from the study file at `path`."""
    try:
        return Study.model_validate(settings, context={"folder": path.absolute().parent})
    except ValidationError as error:
        lines = [f"  {'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        raise InputError(f"{path} is not a valid study:\n" + "\n".join(lines)) from error
