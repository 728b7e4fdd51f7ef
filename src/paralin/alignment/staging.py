"""Lay clips out as a corpus for MFA.

MFA sees only generated names, for files, speakers and words alike. So no file name can trouble it, and its
own text normalisation has nothing to change.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import soundfile

from paralin.alignment.text import Pronunciation, Word
from paralin.audio import UnreadableAudioError, decode
from paralin.progress import track

KEY = ["clip", "speaker", "text"]
UNKNOWN = (Pronunciation(("spn",)),)
SHORTEST_SECONDS = 0.1
FRAME_SECONDS = 0.01

LeastFrames = Callable[[str], int]


@dataclass
class Staged:
    """A corpus and its dictionary. Clips are known by their row."""

    folder: Path
    files: dict[int, Path] = field(default_factory=dict)
    """Relative to the corpus, without suffix."""
    failed: dict[int, str] = field(default_factory=dict)
    names: dict[Word, str] = field(default_factory=dict)

    @property
    def corpus(self) -> Path:
        """One folder a speaker."""
        return self.folder / "corpus"

    @property
    def dictionary(self) -> Path:
        """The pronunciations of the generated names."""
        return self.folder / "words.dict"


def stage(
    clips: pl.DataFrame, transcripts: Sequence[list[Word]], folder: Path, least_frames: LeastFrames
) -> Staged:
    """Write each clip that can be aligned, given the least frames that a phone takes.

    A clip of an unknown speaker is a speaker of its own.
    """
    staged = Staged(folder)
    speakers: dict[str | int, int] = {}
    for row, clip in track(enumerate(clips.iter_rows(named=True)), clips.height, "clips staged"):
        words = transcripts[row]
        if reason := obstacle(words, clip["duration"], least_frames):
            staged.failed[row] = reason
            continue
        speaker = speakers.setdefault(clip["speaker"] or row, len(speakers))
        file = Path(f"s{speaker:07}", f"u{row:07}")
        try:
            _write_audio(clip, staged.corpus / file.with_suffix(".wav"))
        except UnreadableAudioError as error:
            staged.failed[row] = str(error)
            continue
        names = [staged.names.setdefault(word, f"w{len(staged.names)}") for word in words]
        (staged.corpus / file.with_suffix(".lab")).write_text(" ".join(names))
        staged.files[row] = file
    lines = (
        f"{name}\t{form}\n" for word, name in staged.names.items() for form in word.pronunciations or UNKNOWN
    )
    staged.dictionary.write_text("".join(lines), encoding="utf-8")
    return staged


def unknown_words(words: list[Word]) -> list[str]:
    """The words that have no pronunciation."""
    return [word.spelling for word in words if not word.pronunciations and not word.is_noise]


def obstacle(words: list[Word], seconds: float, least_frames: LeastFrames) -> str | None:
    """Why a clip can not be aligned, if that is plain beforehand."""
    spoken, unknown = [word for word in words if not word.is_noise], unknown_words(words)
    if not spoken:
        return "the transcript has no words"
    if 2 * len(unknown) > len(spoken):
        return "most of the transcript's words have no pronunciation in the corpus's language"
    frames = sum(
        min(sum(map(least_frames, form.phones)) for form in word.pronunciations or UNKNOWN) for word in words
    )
    if seconds < max(frames * FRAME_SECONDS, SHORTEST_SECONDS):
        return "the clip is too short for its transcript"
    return None


def _write_audio(clip: dict[str, Any], path: Path) -> None:
    """At the clip's own rate, as MFA resamples, and with a dither that depends on the clip alone.

    Kaldi needs one where the audio is digitally silent, and its own depends on the order of the clips.
    """
    samples, rate = decode(clip["audio"], clip["start"], clip["end"], clip["channel"])
    scale = 32_000 / max(float(np.abs(samples).max(initial=0)), 1)
    dither = np.random.default_rng(zlib.crc32(clip["clip"].encode())).standard_normal(
        len(samples), np.float32
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.round(samples * scale + dither).astype(np.int16), rate)
