import numpy as np
import polars as pl
import pytest

from paralin.alignment.endpoints import speech_span
from paralin.alignment.recipe import shared_models
from paralin.alignment.train import train_model
from paralin.errors import InputError


@pytest.mark.parametrize("rate", [8_000, 22_050])
@pytest.mark.parametrize("noise", [0, 0.003])
def test_silence_and_a_click_are_cut_but_a_weak_fricative_is_kept(rate, noise):
    rng, time = np.random.default_rng(0), np.arange(3 * rate) / rate
    vowel = 0.3 * np.sin(2 * np.pi * 200 * time) * ((time >= 1.3) & (time < 2))
    fricative = 0.02 * np.sin(2 * np.pi * 3_500 * time) * ((time >= 1) & (time < 1.3))
    samples = vowel + fricative + rng.normal(0, noise, len(time))
    samples[rate // 4] = 1
    first, stop = speech_span(samples.astype(np.float32), rate)
    assert 0.8 < first / rate < 0.95
    assert 2.05 < stop / rate < 2.25


@pytest.mark.parametrize("length", [0, 100, 16_000])
def test_a_clip_without_a_contrast_stays_whole(length):
    assert speech_span(np.zeros(length, np.float32), 16_000) == (0, length)


def test_the_wrong_language_stops_before_mfa_starts(tmp_path):
    clips = {
        "clip": ["1", "2"],
        "audio": "a.wav",
        "speaker": "a",
        "text": "Это русский язык",
        "duration": 2.0,
    }
    pl.DataFrame(clips).write_parquet(tmp_path / "list")
    with pytest.raises(InputError, match="no pronunciation in the corpus's language"):
        train_model(
            "mine", [tmp_path / "list"], "en", False, 60, 0.1, tmp_path, tmp_path / "no mfa", tmp_path / "out"
        )


def test_consonants_of_one_manner_share_a_model_but_no_two_vowels_do():
    phones = ["a", "aː", "ə", "aɪ", "oʊ", "s", "z", "ts", "z̩", "tʃ", "ʂ", "m", "nʲ", "pʰ", "k", "d", "l", "j"]
    shared = [group for group in shared_models(phones) if len(group) > 1]
    assert shared == [["aɪ", "oʊ"], ["s", "z", "ts"], ["tʃ", "ʂ"], ["m", "nʲ"], ["pʰ", "k"]]
