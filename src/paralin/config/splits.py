"""The `splits` section, of the dialogue study and of an encoder's fine-tuning."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from paralin.config.base import Section


class Splits(Section):
    """Train, dev and test sets."""

    by: Literal["auto", "corpus", "speaker", "dialogue"] = "auto"
    """`corpus` takes the corpus's own split, `speaker` draws sets that share no speaker, and `dialogue` draws
    dialogues whoever speaks in them. `auto` is the first of these that the corpus allows."""
    share: Annotated[float, Field(gt=0, le=0.4)] = 0.05
    """The share of the dialogues that a drawn dev or test set holds."""
    seed: NonNegativeInt = 0
    """The seed of the draw. It is apart from the study's, so that all runs are scored on one test set."""
