"""The extraction job, from audio files to a Parquet shard, beside the encoder alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile
import torch

from benchmarks import speech
from benchmarks.measure import Options, Result, seconds
from paralin.encoders.encoder import Encoder
from paralin.encoders.extraction import Source, extract

CPU_CLIPS, GPU_CLIPS = 12, 2_000
FILES = (("wav", 16_000), ("flac", 48_000))


def run(options: Options) -> list[Result]:
    on_gpu = options.device != "cpu"
    count = 3 if options.quick else GPU_CLIPS if on_gpu else CPU_CLIPS
    clips = speech.clips(count, seed=2)
    work = f"The extraction job once its model is loaded: WavLM Large's shape, {count:,} clips of 1 to 15 s"
    results = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        speech.wavlm_large(folder, options)
        encoder = Encoder(folder, None, "auto", options.device)
        encoder.encode(clips if on_gpu else clips[:1])
        alone = seconds(lambda: encoder.encode(clips), options.device)
        for suffix, rate in FILES:
            sources = write_files(folder, count, suffix, rate)
            took = time_job(encoder, sources, folder / "shard.parquet", options)
            way = f"{suffix.upper()} at {rate // 1000} kHz to Parquet"
            note = f"{alone / took:.0%} of the encoder alone"
            results.append(Result(work, way, speech.duration(clips) / took, "× real time", True, note))
    return [*results, Result(work, "the encoder alone", speech.duration(clips) / alone, "× real time")]


def write_files(folder: Path, count: int, suffix: str, rate: int) -> list[Source]:
    """The clips as 16-bit files, longest first as in a shard's list."""
    sources = []
    for index, clip in enumerate(sorted(speech.clips(count, 2, rate), key=len, reverse=True)):
        sources.append(Source(str(index), str(folder / f"{index}.{suffix}")))
        soundfile.write(
            sources[-1].audio, clip, rate, "PCM_16", compression_level=0 if suffix == "flac" else None
        )
    return sources


def time_job(encoder: Encoder, sources: list[Source], shard: Path, options: Options) -> float:
    def job(chosen: list[Source]) -> None:
        extract(encoder.network, chosen, {shard: None}, threads=options.threads)

    job(sources[-1:])
    took = seconds(lambda: job(sources), options.device)
    torch.set_num_threads(options.threads)
    return took
