"""What goes into a miniature."""

from dataclasses import dataclass

import numpy as np
import soundfile

RATE = 16_000
EMOTIONS = ("happiness", "neutral", "sadness", "anger")
SENTIMENTS = {"happiness": "positive", "neutral": "neutral", "sadness": "negative", "anger": "negative"}


@dataclass
class Clip:
    """One utterance. A dialogue's clips are given in order, and have two speakers."""

    samples: np.ndarray
    text: str
    speaker: str
    emotion: str = "neutral"
    sentiment: str | None = None  # By default that of the emotion.
    dialogue: str = "one"
    phones: list[tuple[float, float, str]] | None = None  # The podcasts write them as TextGrids.
    words: list[tuple[float, float, str]] | None = None
    rate: int = RATE

    def __post_init__(self):
        self.sentiment = self.sentiment or SENTIMENTS[self.emotion]

    @property
    def seconds(self):
        return len(self.samples) / self.rate

    def at(self, rate):
        if rate == self.rate:
            return self.samples
        from scipy.signal import resample_poly

        return resample_poly(self.samples, rate, self.rate)

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, self.samples, self.rate)


def tone(hertz, seconds=0.3, rate=RATE):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def tones(count=8, rate=RATE):
    """Clips that differ in pitch, length and text: two dialogues of two speakers, in four emotions."""
    return [
        Clip(
            tone(300 + 100 * number, 0.3 + 0.05 * number, rate),
            f"sentence number {number}",
            speaker=f"speaker{2 * (number * 2 // count) + number % 2}",
            emotion=EMOTIONS[number % 4],
            dialogue=f"dialogue{number * 2 // count}",
            rate=rate,
        )
        for number in range(count)
    ]


def numbered(values):
    """Numbers from 0, in order of first appearance."""
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


def write_lines(path, lines, encoding="utf-8", end="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(line + end for line in lines).encode(encoding))
