"""Triton kernels for the two steps that torch does slowly on a GPU. torch's own results are their oracle."""

import torch
import triton
import triton.language as tl
from torch import Tensor

QUERIES = KEYS = 64
LOG2_E = tl.constexpr(1.4426950408889634)


@triton.jit(do_not_specialize=["frames", "reach"])
def _attend(  # type: ignore[no-untyped-def]
    projected, lengths, gates, line, out, frames, reach,  # noqa: ANN001
    heads: tl.constexpr, width: tl.constexpr, queries: tl.constexpr, keys: tl.constexpr,
) -> None:  # fmt: skip
    """One head of some queries of one clip, with a softmax that is updated as the keys go by."""
    head, clip = tl.program_id(1), tl.program_id(2)
    start, length = clip.to(tl.int64) * frames, tl.load(lengths + clip).to(tl.int32)
    at = tl.program_id(0) * queries + tl.arange(0, queries)
    columns = head * width + tl.arange(0, width)[None, :]
    part = heads * width
    projected += start * 3 * part
    query = tl.load(projected + at[:, None] * 3 * part + columns, at[:, None] < frames, 0.0)
    if line is not None:
        gate = tl.load(gates + (start + at) * heads + head, at < frames, 0.0).to(tl.float32) * LOG2_E
        by_key = line + head * (2 * reach + 1) + reach - at[:, None] + tl.arange(0, keys)[None, :]
    highest, total = tl.full([queries], -1e30, tl.float32), tl.zeros([queries], tl.float32)
    summed = tl.zeros([queries, width], tl.float32)
    for first in range(0, length, keys):
        key_at = first + tl.arange(0, keys)
        place = projected + key_at[:, None] * 3 * part + columns
        scores = tl.dot(query, tl.trans(tl.load(place + part, key_at[:, None] < length, 0.0)))
        scores *= LOG2_E * width**-0.5
        if line is not None:
            scores += gate[:, None] * tl.load(by_key + first).to(tl.float32)
        scores = tl.where(key_at[None, :] < length, scores, -float("inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        shares, fading = tl.exp2(scores - higher[:, None]), tl.exp2(highest - higher)
        values = tl.load(place + 2 * part, key_at[:, None] < length, 0.0)
        summed = tl.dot(shares.to(values.dtype), values, summed * fading[:, None])
        highest, total = higher, total * fading + tl.sum(shares, 1)
    tl.store(out + (start + at[:, None]) * part + columns, summed / total[:, None], at[:, None] < frames)


def attend(
    projected: Tensor, lengths: Tensor, heads: int, gates: Tensor | None, line: Tensor | None, out: Tensor
) -> None:
    """Attention within each clip of a padded group, which never stores WavLM's bias for pairs of frames.

    `line` is heads × distances, centred on zero, and reaches `QUERIES` further than the group is long.
    """
    frames, width = len(out) // len(lengths), out.shape[1] // heads
    reach = 0 if line is None else line.shape[1] // 2
    grid = triton.cdiv(frames, QUERIES), heads, len(lengths)
    _attend[grid](projected, lengths, gates, line, out, frames, reach, heads, width, QUERIES, KEYS)


@triton.jit(do_not_specialize=["count"])
def _normalise(  # type: ignore[no-untyped-def]
    rows, scale, shift, out, count, epsilon,  # noqa: ANN001
    width: tl.constexpr, padded: tl.constexpr, together: tl.constexpr, gelu: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0).to(tl.int64) * together + tl.arange(0, together)[:, None]
    column = tl.arange(0, padded)[None, :]
    inside = (row < count) & (column < width)
    values = tl.load(rows + row * width + column, inside, 0.0).to(tl.float32)
    values = tl.where(inside, values - tl.sum(values, 1, keep_dims=True) / width, 0.0)
    values *= tl.rsqrt(tl.sum(values * values, 1, keep_dims=True) / width + epsilon)
    values = values * tl.load(scale + column, column < width) + tl.load(shift + column, column < width)
    if gelu:
        values *= 0.5 + 0.5 * tl.erf(values * 0.5**0.5)
    tl.store(out + row * width + column, values, inside)


def normalise(
    rows: Tensor, scale: Tensor, shift: Tensor, epsilon: float, dtype: torch.dtype, gelu: bool
) -> Tensor:
    """Layer normalisation, a GELU if wanted, and the change of type, in one pass over memory."""
    rows, width = rows.contiguous(), len(scale)
    out = torch.empty_like(rows, dtype=dtype)
    count, padded = rows.numel() // width, triton.next_power_of_2(width)
    together = max(2_048 // padded, 1)
    _normalise[triton.cdiv(count, together),](
        rows, scale, shift, out, count, epsilon, width, padded, together, gelu
    )
    return out
