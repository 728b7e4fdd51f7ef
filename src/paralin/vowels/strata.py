"""The frames of one vowel in one emotion, as the statistics see them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

UNKNOWN = 0

Key = tuple[str, str]
"""A vowel and an emotion."""


@dataclass(frozen=True)
class Stratum:
    """One vowel in one emotion of one corpus. The first three arrays have one entry for each utterance."""

    speakers: NDArray[np.uint64]
    """Equal numbers are the same speaker, in any corpus; `UNKNOWN` is nobody in particular."""
    sentences: NDArray[np.uint64]
    """Equal numbers are the same sentence, in any corpus."""
    frames: NDArray[np.int64]
    units: dict[int, NDArray[np.uint16]]
    """For each k, the unit of every frame, utterance after utterance."""
    words: frozenset[str] = field(default_factory=frozenset)

    def only(self, kept: NDArray[np.bool_]) -> "Stratum":
        """The chosen utterances."""
        kept_frames = np.repeat(kept, self.frames)
        units = {k: units[kept_frames] for k, units in self.units.items()}
        return Stratum(self.speakers[kept], self.sentences[kept], self.frames[kept], units, self.words)


@dataclass(frozen=True)
class Size:
    """How much data a cell has in one corpus."""

    frames: int
    speakers: int
    sentences: int
    words: int | None


def size_of(strata: Sequence[Stratum]) -> Size:
    """Count frames, known speakers, distinct sentences and distinct words."""
    if not strata:
        return Size(0, 0, 0, 0)
    speakers = np.unique(np.concatenate([stratum.speakers for stratum in strata]))
    return Size(
        frames=sum(int(stratum.frames.sum()) for stratum in strata),
        speakers=int(np.count_nonzero(speakers != UNKNOWN)),
        sentences=len(np.unique(np.concatenate([stratum.sentences for stratum in strata]))),
        words=len(frozenset().union(*(stratum.words for stratum in strata))) or None,
    )
