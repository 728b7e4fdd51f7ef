"""What all sections of a study file share."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationInfo

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]*"


class Section(BaseModel):
    """A section refuses unknown keys. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        defer_build=True,
        coerce_numbers_to_str=True,
    )


def _beside_the_study(path: Path, info: ValidationInfo) -> Path:
    # The folder is resolved first: `..` then means what it means to the shell, even below a link.
    folder = (info.context or {}).get("folder", Path.cwd()).resolve()
    written = os.path.expanduser(path)  # noqa: PTH111 - unlike pathlib's, this never raises
    if "\\" in written and not (folder / written).exists():
        written = written.replace("\\", "/")
    return Path(os.path.normpath(folder / written))


def _folder_or_name(model: str, info: ValidationInfo) -> str:
    path = _beside_the_study(Path(model), info)
    beside_the_study = info.context is not None and path.exists()
    return str(path) if beside_the_study or model.startswith((".", "~", "/")) else model


Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$")]
"""A name that becomes part of file names."""

StudyPath = Annotated[Path, AfterValidator(_beside_the_study)]
"""A path relative to the study file, made absolute."""

ModelName = Annotated[str, StringConstraints(min_length=1), AfterValidator(_folder_or_name)]
"""A published model's name, or a path relative to the study file, which is made absolute."""
