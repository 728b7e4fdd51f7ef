"""The forward pass of every encoder: all clips' frames in one matrix, through the blocks that are wanted."""

from collections.abc import Collection, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from paralin.audio import Waveform
from paralin.encoders.architecture import Architecture, Layer
from paralin.encoders.attention import Attention, Group, PositionBias
from paralin.encoders.hardware import Hardware
from paralin.encoders.layers import LayerNorm, Linear
from paralin.encoders.wav2vec import Wav2VecInput
from paralin.encoders.weights import Weights
from paralin.encoders.whisper import WhisperInput

# A block's attention, its norm, the two layers of its feed-forward part, and their norm.
WAV2VEC_PARTS = (
    "attention",
    "layer_norm",
    "feed_forward.intermediate_dense",
    "feed_forward.output_dense",
    "final_layer_norm",
)
WHISPER_PARTS = ("self_attn", "self_attn_layer_norm", "fc1", "fc2", "final_layer_norm")
# cuDNN's attention is left out: it plans anew for every shape, and no two batches have the same.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Block:
    """One transformer block."""

    def __init__(
        self,
        weights: Weights,
        names: list[str],
        heads: int,
        epsilon: float,
        hardware: Hardware,
        bias: PositionBias | None,
    ) -> None:
        attention, attention_norm, widen, narrow, feed_forward_norm = names
        self.attention = Attention(weights, attention, heads, hardware, bias)
        self.attention_norm = LayerNorm(weights, attention_norm, epsilon, hardware)
        self.widen = Linear.load(weights, widen, hardware, gelu=True)
        self.narrow = Linear.load(weights, narrow, hardware)
        self.feed_forward_norm = LayerNorm(weights, feed_forward_norm, epsilon, hardware)

    def __call__(self, rows: Tensor, groups: list[Group], *, norm_first: bool) -> Tensor:
        if norm_first:
            rows = rows + self.attention(self.attention_norm(rows, self.widen.dtype), groups)
            return rows.add_(self.narrow(self.widen(self.feed_forward_norm(rows, self.widen.dtype))))
        rows = self.attention_norm(rows + self.attention(rows, groups))
        return self.feed_forward_norm(rows.add_(self.narrow(self.widen(rows))))


class Network:
    """An encoder's first `depth` blocks."""

    def __init__(self, folder: Path, architecture: Architecture, depth: int, hardware: Hardware) -> None:
        self.architecture, self.hardware = architecture, hardware
        config, whisper = architecture.config, architecture.family == "whisper"
        weights = Weights(folder, architecture, hardware.device)
        self.input = (WhisperInput if whisper else Wav2VecInput)(weights, architecture, hardware)
        prefix, parts = ("", WHISPER_PARTS) if whisper else ("encoder.", WAV2VEC_PARTS)
        epsilon = config.get("layer_norm_eps", 1e-5)
        self.norm = LayerNorm(weights, f"{prefix}layer_norm", epsilon, hardware)
        bias = None
        if architecture.family == "wavlm":
            embedding = weights["encoder.layers.0.attention.rel_attn_embed.weight"]
            bias = PositionBias(embedding, config["max_bucket_distance"], hardware)
        names = ([f"{prefix}layers.{index}.{part}" for part in parts] for index in range(depth))
        self.blocks = [Block(weights, block, architecture.heads, epsilon, hardware, bias) for block in names]

    @torch.inference_mode()
    def __call__(
        self, waveforms: Sequence[Waveform], layers: Collection[Layer]
    ) -> tuple[dict[Layer, Tensor], list[slice]]:
        """Each layer as a float32 matrix, and the rows of it that each clip has.

        Clips that follow each other in order of length need the least padding.
        """
        architecture = self.architecture
        rows, groups, starts = self.input(waveforms)
        rows = rows if architecture.norm_first else self.norm(rows)
        found, done = {}, 0
        with sdpa_kernel(ATTENTION_KERNELS):
            for layer in sorted(layers, key=architecture.depth):
                for block in self.blocks[done : architecture.depth(layer)]:
                    rows = block(rows, groups, norm_first=architecture.norm_first)
                done = architecture.depth(layer)
                found[layer] = self.norm(rows) if architecture.final_norm(layer) else rows
        frames = (architecture.frames(len(waveform)) for waveform in waveforms)
        return found, [slice(start, start + count) for start, count in zip(starts, frames, strict=True)]
