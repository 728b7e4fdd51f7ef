"""Audio at any rate becomes the same sound at 16 kHz."""

import numpy as np
import pytest
import torch
from torchaudio.functional import resample as stock_resample

from paralin import audio
from paralin.audio import resample

USUAL = [8_000, 11_025, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000]
ODD = [22_254, 24_414, 44_056]


def tone(hertz, rate, seconds=1):
    return np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate).astype(np.float32)


@pytest.mark.parametrize("rate", USUAL + ODD)
def test_a_tone_keeps_its_pitch_level_and_time(rate):
    found = resample(tone(440, rate), rate)
    assert len(found) in (16_000, 16_001)
    np.testing.assert_allclose(found[200:15_800], tone(440, 16_000)[200:15_800], atol=6e-3)


@pytest.mark.parametrize("rate", [22_050, 24_414, 48_000])
def test_sound_above_8_khz_does_not_fold_back(rate):
    assert np.abs(resample(tone(8_600, rate), rate)[200:-200]).max() < 1e-3


@pytest.mark.parametrize("rate", USUAL)
@pytest.mark.parametrize("length", [1, 191, 192, 193, 5_000])
def test_the_usual_rates_give_torchaudios_samples(rate, length):
    samples = np.random.default_rng(length).normal(0, 0.3, length).astype(np.float32)
    expected = stock_resample(
        torch.from_numpy(samples).double(), rate, 16_000, 32, 0.95, "sinc_interp_kaiser", 10.0
    )
    np.testing.assert_allclose(resample(samples, rate), expected, atol=1e-4)


@pytest.mark.parametrize("rate", ODD)
def test_an_odd_rate_takes_little_memory(rate):
    assert audio._filters(rate)[0].nbytes < 20 * 2**20
