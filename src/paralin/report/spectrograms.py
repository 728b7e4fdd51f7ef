"""A few aligned utterances as spectrograms, by which a reader can judge the alignment."""

import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib import mlab
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from paralin.audio import UnreadableAudioError, decode
from paralin.report import canvas

log = logging.getLogger(__name__)

FROM_EACH_CORPUS = 2
SECONDS = 2.5
TOP_HZ = 5_000
WINDOW_SECONDS, HOP_SECONDS = 0.006, 0.002
RANGE_DB = 55


@dataclass(frozen=True)
class Spectrogram:
    corpus: str
    utterance: str
    text: str | None
    jpeg: bytes


def spectrograms(corpus: str, utterances: Path, phones: Path, notice: str) -> Iterator[Spectrogram]:
    """The utterances are drawn at random, so that they flatter nothing."""
    aligned = pl.scan_parquet(phones).select("utterance").unique()
    rows = pl.scan_parquet(utterances).join(aligned, on="utterance").sort("utterance").collect()
    for row in rows.sample(min(FROM_EACH_CORPUS, rows.height), seed=0).iter_rows(named=True):
        try:
            samples, rate = decode(row["audio"], row["start"], row["end"], row["channel"])
        except UnreadableAudioError as error:
            log.warning("No spectrogram of %s: %s", row["audio"], error)
            continue
        own = pl.scan_parquet(phones).filter(utterance=row["utterance"]).sort("start").collect()
        yield Spectrogram(corpus, row["utterance"], row["text"], _draw(samples, rate, own, notice))


def _draw(samples: NDArray[np.float32], rate: int, phones: pl.DataFrame, notice: str) -> bytes:
    start = max(0.0, min(phones["start"][0] - 0.1, len(samples) / rate - SECONDS))
    shown = phones.filter(pl.col("start") < start + SECONDS).with_columns(label=pl.coalesce("ipa", "phone"))
    with canvas.house_style(shown["label"]):
        figure = Figure(figsize=(canvas.PAGE_WIDTH, 1.75), layout="constrained")
        tier, image = figure.subplots(2, sharex=True, height_ratios=(1, 6))
        _image(image, samples[int(start * rate) : int((start + SECONDS) * rate)], rate, start)
        for begin, end, label, vowel in shown.select("start", "end", "label", "vowel").rows():
            tier.axvspan(
                begin, end, facecolor="#cfe6f5" if vowel else "white", edgecolor=canvas.GREY, linewidth=0.4
            )
            tier.text(
                (begin + end) / 2,
                0.5,
                label,
                ha="center",
                va="center_baseline",
                size=7,
                clip_on=True,
                in_layout=False,
            )
            image.vlines([begin, end], 0, TOP_HZ / 1000, color=canvas.COLOURS[1], linewidth=0.5)
        tier.set_axis_off()
        image.set_xlabel(f"Seconds. {notice}" if notice else "Seconds")
        file = io.BytesIO()
        figure.savefig(file, format="jpeg", dpi=200, pil_kwargs={"quality": 85})
    return file.getvalue()


def _image(axes: Axes, samples: NDArray[np.float32], rate: int, start: float) -> None:
    window, end = round(WINDOW_SECONDS * rate), start + len(samples) / rate
    emphasised = np.diff(samples, prepend=samples[:1])
    overlap = window - round(HOP_SECONDS * rate)
    found = mlab.specgram(emphasised, NFFT=window, Fs=rate, noverlap=overlap, pad_to=4 * window)
    power, hertz, _ = map(np.asarray, found)
    decibels = 10 * np.log10(power[hertz <= TOP_HZ] + 1e-20)
    top, margin = hertz[hertz <= TOP_HZ][-1] / 1000, (WINDOW_SECONDS - HOP_SECONDS) / 2
    axes.imshow(
        decibels,
        cmap="Greys",
        origin="lower",
        aspect="auto",
        extent=(start + margin, end - margin, 0, top),
        vmin=decibels.max() - RANGE_DB,
    )
    axes.set(xlim=(start, end), ylim=(0, top), ylabel="kHz")
