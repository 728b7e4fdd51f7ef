"""A small corpus of several voices that speak with emotion-like prosody.

Its turns also form dialogues between pairs of voices, so that one corpus serves both studies. The sentences
say nothing about the emotion, and a reply has nothing to do with what came before.
"""

from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
import yaml
from numpy.typing import NDArray

from paralin.errors import InputError
from paralin.synthesis.voice import Prosody, Synthesiser

LANGUAGES = {"en": "en-us", "zh": "cmn", "cmn": "cmn", "ru": "ru"}
VOICES = ("m1", "f1", "m3", "f2", "m7", "f4", "m2", "f3", "m4", "f5")
SENTENCES_PER_VOICE = 4
EMOTIONS = {
    "happiness": ("positive", Prosody(rate=195, volume=90, pitch=72, pitch_range=90)),
    "neutral": ("neutral", Prosody(rate=175, volume=70, pitch=50, pitch_range=45)),
    "sadness": ("negative", Prosody(rate=140, volume=45, pitch=32, pitch_range=15)),
    "anger": ("negative", Prosody(rate=210, volume=120, pitch=42, pitch_range=75)),
}
PAUSE_SECONDS = 0.12
NOISE = 0.001


def synthesise_corpus(language: str, folder: Path) -> None:
    """Write `manifest.csv` and its audio into the folder."""
    espeak_language = LANGUAGES.get(language.lower().partition("-")[0])
    if espeak_language is None:
        raise InputError(f"A synthetic corpus is in one of {', '.join(LANGUAGES)}, and not in '{language}'.")
    sentences = yaml.safe_load(Path(__file__).with_name("sentences.yaml").read_bytes())[espeak_language]
    rng = np.random.default_rng(list(espeak_language.encode()))
    synthesiser = Synthesiser()
    (folder / "audio").mkdir(parents=True)
    rows = []
    for place, voice in enumerate(VOICES):
        numbers = [(3 * place + step) % len(sentences) for step in range(SENTENCES_PER_VOICE)]
        takes = list(product(numbers, EMOTIONS))
        for turn, take in enumerate(rng.permutation(len(takes))):
            number, emotion = takes[take]
            sentiment, prosody = EMOTIONS[emotion]
            speech = synthesiser.speak(sentences[number], f"{espeak_language}+{voice}", _varied(prosody, rng))
            audio = f"audio/{voice}_{number:02}_{emotion}.flac"
            recording = _recorded(speech, synthesiser.sample_rate, rng)
            soundfile.write(folder / audio, recording, synthesiser.sample_rate)
            rows.append(
                {
                    "audio": audio,
                    "speaker": f"{espeak_language}_{voice}",
                    "emotion": emotion,
                    "sentiment": sentiment,
                    "text": sentences[number],
                    "dialogue": f"pair{place // 2}_{turn // 4}",
                    "turn": 2 * (turn % 4) + place % 2,
                }
            )
    pl.DataFrame(rows).write_csv(folder / "manifest.csv")


def _varied(prosody: Prosody, rng: np.random.Generator) -> Prosody:
    values = np.array([prosody.rate, prosody.volume, prosody.pitch, prosody.pitch_range])
    return Prosody(*(values * rng.uniform(0.93, 1.07, len(values))).astype(int).tolist())


def _recorded(speech: NDArray[np.float32], rate: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Add pauses and faint noise. An aligner can't model the perfect silence of a synthesiser."""
    padded = np.pad(np.trim_zeros(speech), round(PAUSE_SECONDS * rate))
    return (padded + rng.normal(0, NOISE, len(padded))).clip(-1, 1)
