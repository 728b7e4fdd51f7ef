"""From waveforms to the input of the first block of wav2vec 2.0, HuBERT or WavLM."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import torch
from torch import Tensor

from paralin.audio import Waveform
from paralin.encoders.architecture import Architecture
from paralin.encoders.attention import Group
from paralin.encoders.convolutions import EPSILON, FirstConvolution, PositionalConvolution
from paralin.encoders.hardware import Hardware
from paralin.encoders.layers import Convolution, LayerNorm, Linear, gelu_
from paralin.encoders.weights import Weights

# A GPU wants few, large calls, and rows of scores that start on a multiple of eight.
GPU_PADDING_FRAMES = 256
GPU_ALIGNMENT = 8


class Wav2VecInput:
    """On a CPU each clip is a group of its own. On a GPU, clips of nearly one length share a padded group."""

    def __init__(self, weights: Weights, architecture: Architecture, hardware: Hardware) -> None:
        self.architecture, self.hardware, config = architecture, hardware, architecture.config
        self.first = FirstConvolution(weights, architecture)
        self.convolutions = [self._convolution(weights, i) for i in range(1, len(config["conv_stride"]))]
        self.norm = None
        if config.get("feat_proj_layer_norm", True) or architecture.family != "hubert":
            self.norm = LayerNorm(
                weights, "feature_projection.layer_norm", config.get("layer_norm_eps", 1e-5), hardware
            )
        self.projection = Linear.load(weights, "feature_projection.projection", hardware)
        self.positional = PositionalConvolution(weights, architecture)
        self.pads = hardware.is_gpu
        self.frames_at_once = 4_096 if hardware.is_gpu else 64

    def _convolution(self, weights: Weights, index: int) -> tuple[Convolution, LayerNorm | None]:
        name, config = f"feature_extractor.conv_layers.{index}", self.architecture.config
        bias = weights[f"{name}.conv.bias"] if config["conv_bias"] else None
        normed = config["feat_extract_norm"] == "layer"
        stride = config["conv_stride"][index]
        convolution = Convolution(
            weights[f"{name}.conv.weight"], bias, stride, self.hardware, gelu=not normed
        )
        norm = LayerNorm(weights, f"{name}.layer_norm", EPSILON, self.hardware, gelu=True) if normed else None
        return convolution, norm

    def rows(self, samples: int) -> int:
        """The rows that a clip takes in a batch, before any padding to its neighbours' length."""
        frames = self.architecture.frames(samples)
        return frames + -frames % GPU_ALIGNMENT if self.pads else frames

    def __call__(self, waveforms: Sequence[Waveform]) -> tuple[Tensor, list[Group], list[int]]:
        """The packed rows, their groups, and each clip's first row."""
        projected = [self._project(clips) for clips in self._grouped(waveforms)]
        positions = self.positional(projected)
        rows = [gelu_(shift).add_(frames) for shift, (frames, _) in zip(positions, projected, strict=True)]
        groups = [self._group(frames, padding) for frames, padding in projected]
        *starts, _ = accumulate((group.frames for group in groups for _ in range(group.clips)), initial=0)
        return torch.cat([group.flatten(0, 1) for group in rows]), groups, starts

    def _grouped(self, waveforms: Sequence[Waveform]) -> Iterator[list[Waveform]]:
        group: list[Waveform] = []
        longest = total = 0
        for waveform in waveforms:
            rows = self.rows(len(waveform))
            wasted = max(longest, rows) * (len(group) + 1) - total - rows
            if group and (not self.pads or wasted > GPU_PADDING_FRAMES):
                yield group
                group, longest, total = [], 0, 0
            group.append(waveform)
            longest, total = max(longest, rows), total + rows
        yield group

    def _group(self, frames: Tensor, padding: Tensor | None) -> Group:
        if padding is None:
            return Group(*frames.shape[:2])
        mask = torch.where(padding, -torch.inf, 0.0).to(self.hardware.dtype)[:, None, None]
        return Group(*frames.shape[:2], lengths=(~padding).sum(1), padding=mask)  # type: ignore[misc]

    def _project(self, clips: list[Waveform]) -> tuple[Tensor, Tensor | None]:
        """A group as clips × frames × dimensions, and which of those frames are padding."""
        stride, window = self.architecture.stride, self.architecture.window
        frames = max(self.rows(len(clip)) for clip in clips)
        lengths = self.hardware.send([len(clip) for clip in clips])
        samples = self._normalised(self._stacked(clips, frames * stride + window), lengths)
        matrix = self.first.matrix(samples, lengths)
        # The convolutions hold 64 rows for each frame, so they take the clips a stretch at a time.
        step = max(self.frames_at_once // len(clips), 1)
        stretches = (
            samples[:, first * stride : (min(first + step, frames) - 1) * stride + window]
            for first in range(0, frames, step)
        )
        features = torch.cat([self._convolve(stretch, matrix) for stretch in stretches], 1)
        projected = self.projection(self.norm(features) if self.norm else features).float()
        if not self.pads:
            return projected, None
        return projected, torch.arange(frames, device=samples.device) * stride + window > lengths[:, None]

    def _stacked(self, clips: list[Waveform], length: int) -> Tensor:
        samples = self.hardware.host_tensor(len(clips), length)
        for row, clip in zip(samples.numpy(), clips, strict=True):
            row[: len(clip)], row[len(clip) :] = clip, 0
        return samples.to(self.hardware.device, non_blocking=True)

    def _normalised(self, samples: Tensor, lengths: Tensor) -> Tensor:
        rule, counts = self.architecture.normalisation, lengths[:, None]
        if rule.kind != "clip":
            return (samples - rule.mean) / rule.deviation
        real = torch.arange(samples.shape[1], device=samples.device) < counts
        centred = (samples - samples.sum(1, keepdim=True) / counts) * real
        return centred / (centred.square().sum(1, keepdim=True) / counts + 1e-7).sqrt()

    def _convolve(self, samples: Tensor, matrix: Tensor) -> Tensor:
        hidden = gelu_(self.first(samples, matrix).to(self.hardware.dtype))
        for convolution, norm in self.convolutions:
            hidden = convolution(hidden)
            if norm is not None:
                hidden = norm(hidden, hidden.dtype)
        return hidden
