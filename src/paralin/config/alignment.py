"""The `alignment` section of a corpus."""

from typing import Literal

from pydantic import PositiveFloat

from paralin.config.base import Section, StudyPath


class Alignment(Section):
    """Where a corpus's phone boundaries come from."""

    method: Literal["pretrained", "train", "textgrid"] | None = None
    """By default `pretrained` where MFA has a model for the language, and `train` elsewhere."""
    path: StudyPath | None = None
    """The folder of TextGrids, for `textgrid`."""
    shard_seconds: PositiveFloat = 36_000
    """Seconds of audio in one alignment job. A speaker is never split."""
