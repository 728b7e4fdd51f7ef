"""Audio as the encoders and the aligner hear it: one channel of float32 at 16 kHz."""

import math
import os
import re
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from paralin.errors import InputError

SAMPLE_RATE = 16_000
# Some writers count the header as data, and those that write to a pipe declare about 2 GB or more.
HEADER_SLACK_BYTES = 1024
STREAMED_BYTES = 0x7F00_0000
# Resampling may drift by this share, which is 0.12 ms a minute. The usual rates are exact.
RATE_TOLERANCE = 2e-6
FEWEST_FILTERS = 64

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
            _check_whole(file.extra_info)
            rate = file.samplerate
            first = round((start or 0) * rate)
            if first and first < file.frames:
                file.seek(first)
            stop = file.frames if end is None else min(round(end * rate), file.frames)
            samples = file.read(max(stop - first, 0), dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        samples, rate = _decode_other(path, start, end, error.error_string)
    except TypeError as error:
        raise UnreadableAudioError("the audio is raw, with no header to give its rate") from error
    if not len(samples) and start:
        raise UnreadableAudioError("the clip starts at or after the end of the audio")
    if not len(samples):
        raise UnreadableAudioError("the audio is empty")
    return _one_channel(samples, channel), rate


def _check_whole(header_log: str) -> None:
    """Refuse a WAV file that was cut short, of which libsndfile would read the rest without a word."""
    sizes = re.search(r"^data *: (\d+) \(should be (\d+)\)", header_log, re.MULTILINE)
    if sizes and int(sizes[2]) + HEADER_SLACK_BYTES < int(sizes[1]) < STREAMED_BYTES:
        raise UnreadableAudioError("the audio file is shorter than its header says")


def _decode_other(path: str | Path, start: float | None, end: float | None, why: str) -> tuple[Waveform, int]:
    """What libsndfile refused: sound in a video container, or else an error that names the cause."""
    try:
        with Path(path).open("rb") as file:
            head = file.read(1024)
            if head[4:8] == b"ftyp" or head.startswith(b"\x1a\x45\xdf\xa3"):
                file.seek(0)
                return _decode_container(file, start or 0, end)
    except OSError as error:
        raise UnreadableAudioError(f"the audio file can't be read: {error.strerror}") from error
    if not head:
        raise UnreadableAudioError("the audio is empty")
    if head.startswith(b"version https://git-lfs"):
        raise UnreadableAudioError("the file is a Git LFS pointer, not audio: run `git lfs pull`")
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        raise UnreadableAudioError("the SPHERE file is compressed with shorten: convert it with sph2pipe")
    raise UnreadableAudioError(f"the audio can't be decoded: {why}")


def _decode_container(file: BinaryIO, start: float, end: float | None) -> tuple[Waveform, int]:
    """The first audio track of an MP4, M4A, WebM or Matroska file."""
    import av

    try:
        with av.open(
            file, "r", options={"format_whitelist": "mov,matroska"}, metadata_errors="ignore"
        ) as media:
            if not media.streams.audio:
                raise UnreadableAudioError("the file has no audio track")
            track = media.streams.audio[0]
            frames = media.decode(track)
            opening = next(frames, None)
            if opening is None:
                raise UnreadableAudioError("the audio is empty")
            return _cut(_blocks(opening, frames), opening.rate, start, end), opening.rate
    except av.FFmpegError as error:
        raise UnreadableAudioError(f"the audio can't be decoded: {error.strerror}") from error


def _blocks(opening: Any, frames: Iterable[Any]) -> Iterator[Waveform]:
    import av

    to_float = av.AudioResampler(format="fltp")
    for frame in chain([opening], frames):
        if (frame.rate, frame.layout.name) != (opening.rate, opening.layout.name):
            raise UnreadableAudioError("the audio changes its rate or its channels midway")
        yield from (converted.to_ndarray().T for converted in to_float.resample(frame))  # type: ignore[misc]


def _cut(blocks: Iterable[Waveform], rate: int, start: float, end: float | None) -> Waveform:
    """Samples are counted from the top, because a container's own times are rounded."""
    first, stop = round(start * rate), sys.maxsize if end is None else round(end * rate)
    parts, position = [], 0
    for block in blocks:
        if position + len(block) > first:
            parts.append(block[max(first - position, 0) : stop - position])
        position += len(block)
        if position >= stop:
            break
    return np.concatenate(parts) if parts else np.zeros((0, 1), np.float32)


def _one_channel(samples: Waveform, channel: int | None) -> Waveform:
    channels = samples.shape[1]
    if channel is not None and channel >= channels:
        raise UnreadableAudioError(f"the audio lacks that channel (they count from 0): it has {channels}")
    mono = samples.mean(axis=1) if channel is None and channels > 1 else samples[:, channel or 0]
    if not np.isfinite(mono).all():
        raise UnreadableAudioError("the audio holds samples that are not finite")
    return np.ascontiguousarray(mono)


def resample(samples: Waveform, rate: int) -> Waveform:
    """Bring samples at `rate` to 16 kHz."""
    if rate == SAMPLE_RATE or not len(samples):
        return samples
    import torch

    filters, ratio, step, reach = _filters(rate)
    padded = torch.from_numpy(np.pad(samples, (reach, reach + step)))
    resampled = padded.unfold(0, len(filters), step).contiguous() @ filters
    return resampled.numpy().ravel()[: math.ceil(len(samples) * ratio)]


@cache
def _filters(rate: int) -> tuple[Any, Fraction, int, int]:
    """torchaudio's filters as a matrix, their ratio, and the samples that they move by and reach back."""
    import torch

    try:
        from torchaudio.transforms import Resample
    except (ImportError, OSError) as error:
        raise InputError(
            f"Audio at {rate} Hz needs torchaudio, which does not load ({error}). Install torch and "
            "torchaudio in one command, so that both are CPU builds or both are CUDA builds."
        ) from error
    # The filters grow with the square of the ratio's terms: the exact ones for 24,414 Hz take 3 GB to build.
    exact = Fraction(SAMPLE_RATE, rate)
    simpler = (exact.limit_denominator(2**power) for power in count(10))
    ratio = next(ratio for ratio in simpler if abs(ratio / exact - 1) <= RATE_TOLERANCE)
    # A long Kaiser window: the default filter lets sound above 8 kHz fold back into the speech band.
    stock = Resample(
        ratio.denominator,
        ratio.numerator,
        resampling_method="sinc_interp_kaiser",
        lowpass_filter_width=32,
        rolloff=0.95,
        beta=10.0,
    )
    # From 48 kHz there is one filter. Shifted copies of it make a matrix product, which is many times faster.
    copies, step = math.ceil(FEWEST_FILTERS / ratio.numerator), ratio.denominator
    shifted = [
        torch.nn.functional.pad(stock.kernel[:, 0], (copy * step, (copies - 1 - copy) * step))
        for copy in range(copies)
    ]
    return torch.cat(shifted).T, ratio, copies * step, stock.width
