"""Audio as the encoders and the aligner hear it: one channel of float32 at 16 kHz."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paralin.errors import InputError

SAMPLE_RATE = 16_000

Waveform = NDArray[np.float32]


class UnreadableAudioError(InputError):
    """One clip can't be decoded. The message is the reason that `excluded.csv` gives."""


def read_clip(
    path: str | Path, start: float | None = None, end: float | None = None, channel: int | None = None
) -> Waveform:
    """Read a file, or the part from `start` to `end` seconds, at 16 kHz.

    `channel` counts from 0; without one, the channels are averaged.
    """
    return resample(*decode(path, start, end, channel))


def decode(
    path: str | Path, start: float | None = None, end: float | None = None, channel: int | None = None
) -> tuple[Waveform, int]:
    """Like `read_clip`, but at the file's own rate, which comes second. This needs no torch."""
    import soundfile

    try:
        with soundfile.SoundFile(os.fsencode(path)) as file:
            rate = file.samplerate
            first = round((start or 0) * rate)
            if first >= file.frames:
                raise UnreadableAudioError("the clip starts at or after the end of the audio")
            if first:
                file.seek(first)
            count = -1 if end is None else max(round(end * rate) - first, 0)
            samples = file.read(count, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise UnreadableAudioError(f"the audio can't be decoded: {error.error_string}") from error
    return _one_channel(samples, channel), rate


def _one_channel(samples: Waveform, channel: int | None) -> Waveform:
    channels = samples.shape[1]
    if channel is not None and channel >= channels:
        raise UnreadableAudioError(f"the audio has only {channels} channel(s)")
    mono = samples.mean(axis=1) if channel is None and channels > 1 else samples[:, channel or 0]
    if not np.isfinite(mono).all():
        raise UnreadableAudioError("the audio holds samples that are not finite")
    return np.ascontiguousarray(mono)


def resample(samples: Waveform, rate: int) -> Waveform:
    """Bring samples at `rate` to 16 kHz."""
    if rate == SAMPLE_RATE or not len(samples):
        return samples
    import torch

    with torch.inference_mode():
        return _resampler(rate)(torch.from_numpy(samples)).numpy()


@cache
def _resampler(rate: int) -> Any:
    try:
        from torchaudio.transforms import Resample
    except (ImportError, OSError) as error:
        raise InputError(
            f"Audio at {rate} Hz needs torchaudio, which does not load ({error}). Install torch and "
            "torchaudio in one command, so that both are CPU builds or both are CUDA builds."
        ) from error
    # A long Kaiser window: the default filter lets sound above 8 kHz fold back into the speech band.
    return Resample(
        rate,
        SAMPLE_RATE,
        resampling_method="sinc_interp_kaiser",
        lowpass_filter_width=32,
        rolloff=0.95,
        beta=10.0,
    )
