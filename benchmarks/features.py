"""The extraction job, from audio files to a Parquet shard, beside the encoder alone."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import soundfile
import torch

from benchmarks import speech
from benchmarks.measure import Options, Result, seconds
from paralin.encoders.encoder import Encoder
from paralin.encoders.extraction import Source, extract

CPU_CLIPS, GPU_CLIPS = 10, 900
UNIT = "× real time"
WHOLE_JOB = """
import re, sys
from pathlib import Path
from paralin.encoders.job import extract_shard

folder, precision, threads = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
shards = [folder / "shard.parquet"]
extract_shard("model", folder, precision, folder / "list.parquet", [None], False, shards, threads)
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def run(options: Options) -> list[Result]:
    on_gpu = options.device != "cpu"
    count = 3 if options.quick else GPU_CLIPS if on_gpu else CPU_CLIPS
    clips = speech.clips(count, seed=2)
    audio = speech.duration(clips)
    work = f"The extraction job: WavLM Large's shape, {count:,} clips of 1 to 15 s"
    with TemporaryDirectory() as name:
        folder = Path(name)
        speech.wavlm_large(folder, options)
        encoder = Encoder(folder, None, "auto", options.device)
        encoder.encode(clips if on_gpu else clips[:1])
        alone = audio / seconds(lambda: encoder.encode(clips), options.device)
        results = [Result(work, "the encoder alone", alone, UNIT, ours=True)]

        def add(way: str, rate: float, note: str = "") -> None:
            results.append(Result(work, way, rate, UNIT, note=f"{rate / alone:.0%} of the encoder{note}"))

        wav, flac = (
            write_files(folder, count, *kind, options) for kind in (("wav", 16_000), ("flac", 48_000))
        )
        add("16 kHz WAV to Parquet", audio / time_loaded(encoder, wav, folder, options))
        add("48 kHz FLAC to Parquet", audio / time_loaded(encoder, flac, folder, options))
        for times in (1, 10) if on_gpu else (1,):
            sources = [replace(source, clip=f"{source.clip}-{i}") for source in wav for i in range(times)]
            if times > 1:
                add(
                    f"WAV to Parquet, {times} times the clips",
                    times * audio / time_loaded(encoder, sources, folder, options),
                )
            took, peak = time_process(sources, folder, encoder.precision, options)
            way = "WAV in a new process" + (f", {times} times the clips" if times > 1 else "")
            add(way, times * audio / took, f"; {took:.1f} s, {peak:.1f} GiB of host memory")
    return results


def write_files(folder: Path, count: int, suffix: str, rate: int, options: Options) -> list[Source]:
    """The clips as 16-bit files, longest first as in a shard."""
    clips = sorted(speech.clips(count, 2, rate), key=len, reverse=True)
    sources = [Source(f"{index:06}", str(folder / f"{index}.{suffix}")) for index in range(count)]
    with ThreadPoolExecutor(options.threads) as pool:
        list(
            pool.map(lambda source, clip: soundfile.write(source.audio, clip, rate, "PCM_16"), sources, clips)
        )
    return sources


def time_loaded(encoder: Encoder, sources: list[Source], folder: Path, options: Options) -> float:
    """Seconds from the first file to the closed shard."""

    def job(chosen: list[Source]) -> None:
        extract(encoder.network, chosen, {folder / "shard.parquet": None}, threads=options.threads)

    job(sources[-1:])
    took = seconds(lambda: job(sources), options.device)
    torch.set_num_threads(options.threads)
    (folder / "shard.parquet").unlink()
    return took


def time_process(
    sources: list[Source], folder: Path, precision: str, options: Options
) -> tuple[float, float]:
    """Seconds and peak GiB of a job that also starts Python and loads the model, as the rule's does."""
    rows = [asdict(source) | {"duration": -order} for order, source in enumerate(sources)]
    pq.write_table(pa.Table.from_pylist(rows), folder / "list.parquet")
    hide_gpu = ["env", "CUDA_VISIBLE_DEVICES="] if options.device == "cpu" else []
    command = [*hide_gpu, sys.executable, "-c", WHOLE_JOB, str(folder), precision, str(options.threads)]
    printed = []
    took = seconds(lambda: printed.append(subprocess.check_output(command)), "cpu")
    (folder / "shard.parquet").unlink()
    return took, int(printed[0]) / 2**20
