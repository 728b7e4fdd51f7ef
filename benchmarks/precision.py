"""Does a cheaper number format change the science? Compares it with float32 on real weights and real speech.

A format passes with a mean cosine of 0.999, and the same unit at k = 500 for 99% of frames.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.cluster import MiniBatchKMeans
from torch import Tensor

from paralin.audio import read_clip
from paralin.encoders.encoder import Encoder
from paralin.encoders.layers import Linear

UNITS = 500


def to_int8(matrix: Tensor) -> Tensor:
    """Round each row to 255 levels, on a scale of its own."""
    step = matrix.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / step).round() * step


class Int8Linear:
    """The numbers that int8 kernels would give, with a scale for each frame and each output channel."""

    def __init__(self, linear: Linear) -> None:
        weight = linear.weight.to_dense()
        self.weight, self.bias, self.gelu, self.dtype = (
            to_int8(weight),
            linear.bias,
            linear.gelu,
            linear.dtype,
        )

    def __call__(self, rows: Tensor) -> Tensor:
        rows = F.linear(to_int8(rows), self.weight, self.bias)
        return F.gelu(rows) if self.gelu else rows


def with_int8(encoder: Encoder, *, attention: bool) -> Encoder:
    """Quantise the blocks' feed-forward layers, and perhaps their attention's. All else stays float32."""
    block: Any
    for block in encoder.network.blocks:
        block.widen, block.narrow = Int8Linear(block.widen), Int8Linear(block.narrow)
        if attention:
            block.attention.project = Int8Linear(block.attention.project)
            block.attention.output = Int8Linear(block.attention.output)
    return encoder


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.precision", description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of WAV or FLAC files")
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--layer", type=int, default=6)
    parser.add_argument(
        "--clips", type=int, default=300, help="a third of them is compared; the rest fit the codebook"
    )
    arguments = parser.parse_args()
    paths = sorted(path for path in arguments.folder.rglob("*") if path.suffix.lower() in (".wav", ".flac"))
    clips = [read_clip(paths[i]) for i in np.random.default_rng(0).permutation(len(paths))[: arguments.clips]]
    compared, fitting = clips[: len(clips) // 3], clips[len(clips) // 3 :]

    def load(precision: str = "float32") -> Encoder:
        return Encoder(arguments.model, arguments.layer, precision)

    formats: dict[str, Callable[[], Encoder]] = {
        "bfloat16": lambda: load("bfloat16"),
        "int8 in the blocks": lambda: with_int8(load(), attention=True),
        "int8 in the feed-forward layers only": lambda: with_int8(load(), attention=False),
    }
    codebook = MiniBatchKMeans(UNITS, random_state=0).fit(np.concatenate(load().encode(fitting)))
    exact = np.concatenate(load().encode(compared))
    print(f"{len(exact):,} frames\n\n| Format | Mean cosine | Same unit |\n|---|---:|---:|")
    for name, encoder in formats.items():
        found = np.concatenate(encoder().encode(compared)).astype(np.float16).astype(np.float32)
        cosine = F.cosine_similarity(
            torch.from_numpy(found).double(), torch.from_numpy(exact).double()
        ).mean()
        same = np.mean(codebook.predict(found) == codebook.predict(exact))
        print(f"| {name} | {cosine:.5f} | {same:.2%} |", flush=True)


if __name__ == "__main__":
    main()
