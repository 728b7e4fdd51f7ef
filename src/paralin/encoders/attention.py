"""Self-attention over packed clips, each of which sees only itself."""

import math
from itertools import accumulate

import torch
import torch.nn.functional as F
from torch import Tensor

from paralin.encoders import kernels
from paralin.encoders.hardware import Hardware
from paralin.encoders.layers import Linear
from paralin.encoders.rows import Rows
from paralin.encoders.weights import Weights


class PositionBias:
    """WavLM's bias on attention scores, which depends on the head and on the distance from query to key."""

    def __init__(self, embedding: Tensor, farthest: int) -> None:
        distance = torch.arange(-farthest, farthest + 1)
        half, exact = len(embedding) // 2, len(embedding) // 4
        spread = torch.log(distance.abs().float() / exact) / math.log(farthest / exact) * (half - exact)
        far = (exact + spread).clamp(0, half - 1).long()
        buckets = (distance > 0) * half + torch.where(distance.abs() < exact, distance.abs(), far)
        self.by_distance, self.farthest = embedding[buckets].T.contiguous(), farthest

    def line(self, reach: int) -> Tensor:
        """heads × distances, from `-reach` to `reach`."""
        distance = torch.arange(
            self.farthest - reach, self.farthest + reach + 1, device=self.by_distance.device
        )
        return self.by_distance.index_select(1, distance.clamp_(0, 2 * self.farthest))


class Packing:
    """What every block's attention needs to know of a batch whose clips have these numbers of rows."""

    def __init__(self, lengths: list[int], bias: PositionBias | None, hardware: Hardware) -> None:
        self.lengths, self.longest = lengths, max(lengths)
        self.edges = hardware.send(list(accumulate(lengths, initial=0)))
        # The kernels read a tile past a clip's last distance.
        self.line = None if bias is None else bias.line(self.longest + kernels.TILE)


class Attention:
    """Queries, keys, values and the inputs of WavLM's gates come from one product over all clips."""

    def __init__(self, weights: Weights, name: str, heads: int, hardware: Hardware, *, gated: bool) -> None:
        matrices = [weights[f"{name}.{part}_proj.weight"] for part in "qkv"]
        # A bias on the keys moves all of a query's scores alike, which changes nothing.
        query, value = weights[f"{name}.q_proj.bias"], weights[f"{name}.v_proj.bias"]
        biases = [query, torch.zeros_like(query), value]
        self.heads, self.width, self.hardware = heads, len(query) // heads, hardware
        self.constants = weights[f"{name}.gru_rel_pos_const"].flatten() if gated else None
        if gated:
            # The model sums the gate's eight outputs in fours, and gives every head the same layer.
            weight = weights[f"{name}.gru_rel_pos_linear.weight"].unflatten(0, (2, 4)).sum(1)
            bias = weights[f"{name}.gru_rel_pos_linear.bias"].unflatten(0, (2, 4)).sum(1)
            spare = -2 * heads % kernels.LANES
            matrices.append(F.pad(torch.block_diag(*[weight] * heads), (0, 0, 0, spare)))
            biases.append(F.pad(bias.repeat(heads), (0, spare)))
        self.project = Linear(torch.cat(matrices), torch.cat(biases), hardware)
        self.on_cpu = kernels.on_cpu(hardware, self.width) and not hardware.has_amx
        self.most_scores = 2**28 if hardware.is_gpu else 2**22

    def __call__(self, rows: Rows, packing: Packing) -> Tensor:
        projected, shape = self.project(rows, self.hardware.dtype), (self.heads, self.width)
        # Triton's matrix products take these sizes of head.
        if kernels.on_gpu(self.hardware) and self.width in (16, 32, 64, 128):
            from paralin.encoders.kernels import gpu

            return gpu.attend(projected, packing.edges, packing.longest, *shape, self.constants, packing.line)
        attended = [self._attend(clip, packing.line) for clip in projected.split(packing.lengths)]
        return attended[0] if len(attended) == 1 else torch.cat(attended)

    def _attend(self, clip: Tensor, line: Tensor | None) -> Tensor:
        frames, columns, gates = len(clip), 3 * self.heads * self.width, None
        if self.constants is not None:
            opening, strength = (
                clip[:, columns:][:, : 2 * self.heads].float().sigmoid().view(frames, -1, 2).unbind(2)
            )
            gates = opening * (strength * self.constants - 1) + 2
        if self.on_cpu:
            from paralin.encoders.kernels import cpu_attention

            return cpu_attention.attend(clip, self.heads, self.width, gates, line)
        queries, keys, values = clip[:, :columns].view(1, frames, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        if gates is None or line is None:
            return F.scaled_dot_product_attention(queries, keys, values)[0].transpose(0, 1).flatten(1)
        # The bias is as large as the scores, so a long clip takes its queries in turns.
        step, zero, turns = max(self.most_scores // (frames * self.heads), 64), line.shape[1] // 2, []
        for first in range(0, frames, step):
            stop = min(first + step, frames)
            bias = line[:, zero + 1 - stop : zero + frames - first].unfold(1, frames, 1).flip(1)
            bias = (bias * gates[first:stop].T[:, :, None]).to(clip.dtype).contiguous()
            turns.append(
                F.scaled_dot_product_attention(queries[:, :, first:stop], keys, values, bias[None])[0]
            )
        return torch.cat(turns, 1).transpose(0, 1).flatten(1)
