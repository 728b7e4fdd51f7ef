"""The encoder beside transformers and OpenVINO, from waveforms in memory to features in memory."""

import copy
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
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
from paralin.encoders.hardware import PRECISIONS, best_precision, has_onednn

Way = Callable[[list[Waveform]], list[Any]]

CPU_CLIPS, GPU_CLIPS = 8, 1_000
GPU_BATCHES = (16, 32, 64)
PREPARE = transformers.Wav2Vec2FeatureExtractor(do_normalize=True, return_attention_mask=True)


def run(options: Options) -> list[Result]:
    on_gpu = options.device != "cpu"
    clips = speech.clips(3 if options.quick else GPU_CLIPS if on_gpu else CPU_CLIPS, seed=1)
    warm_up = clips if on_gpu else [np.ones(SAMPLE_RATE, np.float32)] * options.threads
    work = f"Extraction: WavLM Large's shape, {len(clips):,} clips of 1 to 15 s"
    results = []
    with TemporaryDirectory() as folder:
        model = speech.wavlm_large(Path(folder), options)
        [expected] = with_transformers(model, 1, clips[:1])
        for name, build in ways(model, Path(folder), options):
            if not re.search(options.ways, name):
                continue
            way = build()
            way(warm_up)
            rate, core_rate, first = measure(way, clips, options)
            note = f"relative error {(first - expected).norm() / expected.norm():.1e}"
            note += "" if on_gpu else f"; {core_rate:.3g} for each CPU second"
            results.append(Result(work, name, rate, "× real time", name.startswith("paralin"), note))
            print(f"{name}: {rate:,.1f}, {note}", file=sys.stderr)
    return results


def measure(way: Way, clips: list[Waveform], options: Options) -> tuple[float, float, torch.Tensor]:
    """Seconds of audio for each second and for each CPU second, and the first clip's features."""
    features: list[Any] = []
    started, duration = time.process_time(), speech.duration(clips)
    took = seconds(lambda: features.extend(way(clips)), options.device)
    return duration / took, duration / (time.process_time() - started), torch.as_tensor(features[0]).float()


def ways(
    model: transformers.PreTrainedModel, folder: Path, options: Options
) -> Iterator[tuple[str, Callable[[], Way]]]:
    """Each way's name, and what builds it. bfloat16 runs only where the hardware has it."""
    best, on_cpu = best_precision(torch.device(options.device)), options.device == "cpu"
    precisions, int8 = dict.fromkeys([best, "float32"]), ["int8"] * (on_cpu and has_onednn())

    def ours(precision: str) -> Way:
        return Encoder(folder, None, precision, options.device).encode

    def theirs(precision: str, size: int) -> Way:
        return partial(with_transformers, copy.deepcopy(model).to(PRECISIONS[precision]), size)

    for precision in [*precisions, *int8]:
        yield f"paralin, {precision}", partial(ours, precision)
    if on_cpu and not options.quick and not (find_spec("openvino") and find_spec("nncf")):
        print("OpenVINO is left out: install the `bench` extra to include it.", file=sys.stderr)
    elif on_cpu and not options.quick:
        peer = OpenVino(model, best, options.threads)
        for precision in [*precisions, *int8]:
            yield (
                f"OpenVINO, {precision}, a stream on each core",
                partial(peer.way, precision, options.threads),
            )
        yield f"OpenVINO, {best}, one stream", partial(peer.way, best, 1)
    for precision in precisions:
        for size in (1,) if on_cpu else GPU_BATCHES if precision == best else GPU_BATCHES[:1]:
            how = "clip by clip" if on_cpu else f"sorted batches of {size}"
            yield f"transformers, {precision}, {how}", partial(theirs, precision, size)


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


class OpenVino:
    """The same model, converted for clips of any length. int8 is OpenVINO's own, made by NNCF."""

    def __init__(self, model: transformers.PreTrainedModel, best: str, threads: int) -> None:
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # It would report each use to Intel.
        self.model, self.best, self.threads = model, best, threads

    @cached_property
    def converted(self) -> Any:
        import openvino

        return openvino.convert_model(self.model, example_input=torch.randn(1, SAMPLE_RATE), input=[(1, -1)])

    def way(self, precision: str, streams: int) -> Way:
        """The streams take the clips longest first, as paralin's workers do."""
        import openvino

        model = self.converted
        if precision == "int8":
            import nncf

            examples = nncf.Dataset([_prepared(speech.clips(1, seed=3)[0][:SAMPLE_RATE])])
            model = nncf.quantize(model, examples, subset_size=1, model_type=nncf.ModelType.TRANSFORMER)
        settings = {
            "INFERENCE_NUM_THREADS": self.threads,
            "INFERENCE_PRECISION_HINT": "f32" if "float32" in (precision, self.best) else "bf16",
            "NUM_STREAMS": streams,
        }
        queue = openvino.AsyncInferQueue(openvino.compile_model(model, "CPU", settings), streams)

        def encode(clips: list[Waveform]) -> list[Any]:
            found: dict[int, Any] = {}
            queue.set_callback(
                lambda request, index: found.update({index: request.get_output_tensor(0).data[0].copy()})
            )
            for index in sorted(range(len(clips)), key=lambda index: -len(clips[index])):
                queue.start_async(_prepared(clips[index]), index)
            queue.wait_all()
            return [found[index] for index in range(len(clips))]

        return encode


def _prepared(clip: Waveform) -> Waveform:
    return PREPARE(clip, sampling_rate=SAMPLE_RATE, return_tensors="np").input_values
