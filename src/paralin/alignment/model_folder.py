"""The folder that holds what a corpus is aligned with, whether it was trained or downloaded."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import yaml

from paralin.errors import InputError

OWN_RECIPE = b"trained by paralin"


@dataclass(frozen=True)
class ModelFolder:
    """Its files are in MFA's own formats."""

    path: Path

    @property
    def model(self) -> Path:
        """The acoustic model."""
        return self.path / "model.zip"

    @property
    def dictionary(self) -> Path:
        """The pronunciations."""
        return self.path / "dictionary.dict"

    @property
    def g2p(self) -> Path:
        """The model that pronounces other words. It may be absent."""
        return self.path / "g2p.zip"

    @property
    def record(self) -> Path:
        """JSON that says where these came from."""
        return self.path / "record.json"


def mark_own_recipe(model: Path) -> None:
    """Note in the archive that paralin trained it, so that it is used alike wherever it is reused."""
    with zipfile.ZipFile(model, "a") as files:
        files.comment = OWN_RECIPE


def has_own_recipe(model: Path) -> bool:
    """Whether paralin trained the model."""
    with zipfile.ZipFile(model) as files:
        return files.comment == OWN_RECIPE


def phones_of(archive: Path) -> set[str]:
    """The phones of an acoustic or G2P model. This also refuses one whose YAML would make MFA run code."""
    try:
        with zipfile.ZipFile(archive) as files:
            descriptions: list[Any] = [
                (json.loads if name.endswith(".json") else yaml.safe_load)(files.read(name))
                for name in sorted(files.namelist())
                if PurePath(name).name in ("meta.json", "meta.yaml")
            ]
        return set(descriptions[0]["phones"])
    except (zipfile.BadZipFile, yaml.YAMLError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{archive} is not an MFA model: a zip archive whose meta.json, or plain meta.yaml, "
            "lists its phones."
        ) from error
