"""The encoder beside transformers and OpenVINO, from waveforms in memory to features in memory."""

import copy
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks import speech
from benchmarks.measure import Options, Result, seconds
from paralin.audio import SAMPLE_RATE, Waveform
from paralin.encoders.encoder import Encoder
from paralin.encoders.hardware import PRECISIONS, best_precision

Way = Callable[[list[Waveform]], list[Any]]

CPU_CLIPS, GPU_CLIPS = 8, 1_000
GPU_BATCHES = (16, 32, 64)
PREPARE = transformers.Wav2Vec2FeatureExtractor(do_normalize=True, return_attention_mask=True)


def run(options: Options) -> list[Result]:
    on_gpu = options.device != "cpu"
    clips = speech.clips(3 if options.quick else GPU_CLIPS if on_gpu else CPU_CLIPS, seed=1)
    warm_up = clips if on_gpu else [np.ones(SAMPLE_RATE, np.float32)]
    work = f"Extraction: WavLM Large's shape, {len(clips):,} clips of 1 to 15 s"
    results = []
    with TemporaryDirectory() as folder:
        model = speech.wavlm_large(Path(folder), options)
        [expected] = with_transformers(model, 1, clips[:1])
        for name, way in ways(model, Path(folder), options):
            way(warm_up)
            rate, first = measure(way, clips, options)
            note = f"relative error {(first - expected).norm() / expected.norm():.1e}"
            results.append(Result(work, name, rate, "× real time", name.startswith("paralin"), note))
            print(f"{name}: {rate:,.1f}", file=sys.stderr)
    return results


def measure(way: Way, clips: list[Waveform], options: Options) -> tuple[float, torch.Tensor]:
    """The speed in multiples of real time, and the first clip's features."""
    features: list[Any] = []
    took = seconds(lambda: features.extend(way(clips)), options.device)
    return speech.duration(clips) / took, torch.as_tensor(features[0]).float()


def ways(model: transformers.PreTrainedModel, folder: Path, options: Options) -> Iterator[tuple[str, Way]]:
    """Each is built when its turn comes. bfloat16 runs only where the hardware has it."""
    best = best_precision(torch.device(options.device))
    precisions = dict.fromkeys([best, "float32"])
    for precision in precisions:
        yield f"paralin, {precision}", Encoder(folder, None, precision, options.device).encode
    for precision in precisions:
        cast = copy.deepcopy(model).to(PRECISIONS[precision])
        if options.device == "cpu":
            yield f"transformers, {precision}, clip by clip", partial(with_transformers, cast, 1)
            continue
        for size in GPU_BATCHES if precision == best else GPU_BATCHES[:1]:
            yield (
                f"transformers, {precision}, sorted batches of {size}",
                partial(with_transformers, cast, size),
            )
    if options.device == "cpu" and not options.quick:
        if find_spec("openvino"):
            yield f"OpenVINO, {best}, clip by clip", with_openvino(model, best, options.threads)
        else:
            print("OpenVINO is left out: install the `bench` extra to include it.", file=sys.stderr)


@torch.inference_mode()
def with_transformers(model: transformers.PreTrainedModel, size: int, clips: list[Waveform]) -> list[Any]:
    """Length-sorted, padded batches. On a GPU, a batch is prepared while the one before it runs."""
    order = sorted(range(len(clips)), key=lambda index: -len(clips[index]))
    features = {}
    for first in range(0, len(order), size):
        chosen = order[first : first + size]
        batch = PREPARE(
            [clips[i] for i in chosen], sampling_rate=SAMPLE_RATE, padding=True, return_tensors="pt"
        )
        samples = batch.input_values.to(model.device).to(model.dtype)
        mask = batch.attention_mask.to(model.device) if size > 1 else None
        states = model(samples, attention_mask=mask).last_hidden_state.to("cpu", non_blocking=True)
        frames = model._get_feat_extract_output_lengths(batch.attention_mask.sum(1))
        features |= {i: state[:count] for i, state, count in zip(chosen, states, frames, strict=True)}
    if model.device.type == "cuda":
        torch.cuda.synchronize()
    return [features[index] for index in range(len(clips))]


def with_openvino(model: transformers.PreTrainedModel, precision: str, threads: int) -> Way:
    """The same model, converted for clips of any length."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # It would report each use to Intel.
    import openvino

    converted = openvino.convert_model(model, example_input=torch.randn(1, SAMPLE_RATE), input=[(1, -1)])
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": {"float32": "f32", "bfloat16": "bf16"}[precision],
        "PERFORMANCE_HINT": "LATENCY",
    }
    compiled = openvino.compile_model(converted, "CPU", settings)
    prepare = partial(PREPARE, sampling_rate=SAMPLE_RATE, return_tensors="np")
    return lambda clips: [compiled(prepare(clip).input_values)[0][0] for clip in clips]
