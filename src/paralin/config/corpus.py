"""One entry of the `corpora` section."""

from typing import Annotated

from pydantic import Field

from paralin.config.alignment import Alignment
from paralin.config.base import Section, StudyPath


class Corpus(Section):
    """A corpus on disk."""

    format: str = "manifest"
    """`manifest`, or the name of a corpus as it is distributed."""
    path: StudyPath | None = None
    """The manifest, or the corpus's folder."""
    language: str | None = None
    """A language code, such as `en`, `de` or `zh-TW`."""
    alignment: Alignment = Alignment()
    """Where the phone boundaries come from."""
    max_failed: Annotated[float, Field(ge=0, le=1)] = 0.1
    """The share of utterances that may fail in a stage before the run stops."""
