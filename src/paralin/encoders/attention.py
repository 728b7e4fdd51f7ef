"""Self-attention over packed clips, each of which sees only itself."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from paralin.encoders.hardware import Hardware
from paralin.encoders.layers import Linear
from paralin.encoders.weights import Weights


@dataclass(frozen=True)
class Group:
    """Consecutive clips of a packed matrix that take the same number of rows."""

    clips: int
    frames: int
    lengths: Tensor | None = None
    """Each clip's own number of frames, if the group is padded."""
    padding: Tensor | None = None
    """clips × 1 × 1 × frames: minus infinity on the rows past a clip's end, and zero elsewhere."""

    @property
    def rows(self) -> int:
        """The rows of all its clips."""
        return self.clips * self.frames


class PositionBias:
    """WavLM's bias on attention scores, which depends on the head and on the distance from query to key."""

    KEPT_FRAMES = 1_024

    def __init__(self, embedding: Tensor, farthest: int, hardware: Hardware) -> None:
        distance = torch.arange(-farthest, farthest + 1)
        half, exact = len(embedding) // 2, len(embedding) // 4
        spread = torch.log(distance.abs().float() / exact) / math.log(farthest / exact) * (half - exact)
        far = (exact + spread).clamp(0, half - 1).long()
        buckets = (distance > 0) * half + torch.where(distance.abs() < exact, distance.abs(), far)
        self.by_distance = embedding[buckets].T.to(hardware.dtype).contiguous()
        self.farthest = farthest
        self.kept = self._build(0, self.KEPT_FRAMES, self.KEPT_FRAMES)

    def __call__(self, first: int, stop: int, keys: int) -> Tensor:
        """heads × queries × keys, for the queries from `first` to `stop`."""
        return self.kept[:, first:stop, :keys] if keys <= self.KEPT_FRAMES else self._build(first, stop, keys)

    def line(self, first: int, stop: int) -> Tensor:
        """heads × distances, for the distances from `first` to `stop`."""
        distance = torch.arange(first + self.farthest, stop + self.farthest, device=self.by_distance.device)
        return self.by_distance.index_select(1, distance.clamp_(0, 2 * self.farthest))

    def _build(self, first: int, stop: int, keys: int) -> Tensor:
        return self.line(1 - stop, keys - first).unfold(1, keys, 1).flip(1).contiguous()


class Gate:
    """How strongly each frame and head of a WavLM block follows the position bias."""

    def __init__(self, weights: Weights, name: str, hardware: Hardware) -> None:
        self.constant = weights[f"{name}.gru_rel_pos_const"].flatten()
        heads = len(self.constant)
        # The model sums its eight outputs in fours, and gives every head the same layer.
        weight = weights[f"{name}.gru_rel_pos_linear.weight"].unflatten(0, (2, 4)).sum(1)
        bias = weights[f"{name}.gru_rel_pos_linear.bias"].unflatten(0, (2, 4)).sum(1)
        self.linear = Linear(torch.block_diag(*[weight] * heads), bias.repeat(heads), hardware)

    def __call__(self, rows: Tensor) -> Tensor:
        first, second = self.linear(rows).float().sigmoid_().unflatten(1, (-1, 2)).unbind(2)
        return (first * (second * self.constant - 1) + 2).to(rows.dtype)


class Attention:
    """Queries, keys and values come from one product over all clips. Scores are taken group by group."""

    def __init__(
        self, weights: Weights, name: str, heads: int, hardware: Hardware, bias: PositionBias | None = None
    ) -> None:
        weight = torch.cat([weights[f"{name}.{part}_proj.weight"] for part in "qkv"])
        # A bias on the keys moves all of a query's scores alike, which changes nothing.
        query, value = weights[f"{name}.q_proj.bias"], weights[f"{name}.v_proj.bias"]
        self.project = Linear(weight, torch.cat([query, torch.zeros_like(query), value]), hardware)
        self.output = Linear.load(weights, f"{name}.out_proj", hardware)
        self.gate = None if bias is None else Gate(weights, name, hardware)
        self.heads, self.bias = heads, bias
        # Triton's matrix products take these sizes of head.
        self.fused = hardware.has_kernels and len(query) // heads in (16, 32, 64, 128)
        self.most_scores = 2**28 if hardware.is_gpu else 2**22

    def __call__(self, rows: Tensor, groups: list[Group]) -> Tensor:
        rows = rows.to(self.project.dtype)
        sizes = [group.rows for group in groups]
        attended = torch.empty_like(rows)
        gates = [None] * len(groups) if self.gate is None else self.gate(rows).split(sizes)
        for group, projected, gate, out in zip(
            groups, self.project(rows).split(sizes), gates, attended.split(sizes), strict=True
        ):
            if self.fused and group.lengths is not None:
                self._attend_fused(group.lengths, projected, gate, out)
            else:
                self._attend(group, projected, gate, out)
        return self.output(attended)

    def _attend_fused(self, lengths: Tensor, projected: Tensor, gate: Tensor | None, out: Tensor) -> None:
        from paralin.encoders import kernels

        reach = len(out) // len(lengths) + kernels.QUERIES
        line = None if self.bias is None else self.bias.line(-reach, reach + 1)
        kernels.attend(projected, lengths, self.heads, gate, line, out)

    def _attend(self, group: Group, projected: Tensor, gate: Tensor | None, out: Tensor) -> None:
        shape = group.clips, group.frames
        queries, keys, values = projected.view(*shape, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        out = out.view(*shape, self.heads, -1).transpose(1, 2)
        if gate is None or self.bias is None:
            out.copy_(F.scaled_dot_product_attention(queries, keys, values, group.padding))
            return
        # The bias is as large as the scores, so a long clip takes its queries in turns.
        gate = gate.view(*shape, self.heads, 1).transpose(1, 2).contiguous()
        step = max(self.most_scores // (group.rows * self.heads), 64)
        for first in range(0, group.frames, step):
            stop = min(first + step, group.frames)
            factors = gate[:, :, first:stop], self.bias(first, stop, group.frames)
            bias = torch.mul(*factors) if group.padding is None else torch.addcmul(group.padding, *factors)
            out[:, :, first:stop] = F.scaled_dot_product_attention(
                queries[:, :, first:stop], keys, values, bias
            )
