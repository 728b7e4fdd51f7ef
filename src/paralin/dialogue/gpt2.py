"""The forward pass of GPT-2's family, DialoGPT included, on a transformers model's own weights.

It gives what the stock pass gives, for less: only attention sees padding, the last block and the output layer
run only where a prediction is asked, GELU is one kernel, and decoding writes into a cache of fixed size.
"""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from paralin.dialogue.logits import exact_logits
from paralin.dialogue.packing import Packing

# From a layer's number and its positions × (query, key, value) to positions × width.
Attend = Callable[[int, Tensor], Tensor]
# The share of padding that attention may see on a CPU.
PADDING = 0.15
# The mean row of the output layer need only be roughly right.
WORDS_BETWEEN_SAMPLES = 64


def fits(model: Any) -> bool:
    """Whether this pass computes the model."""
    config = model.config
    return (
        config.model_type == "gpt2"
        and config.activation_function in ("gelu_new", "gelu_pytorch_tanh")
        and config.scale_attn_weights
        and not (config.scale_attn_by_inverse_layer_idx or config.reorder_and_upcast_attn)
    )


class Gpt2Pass:
    """Scores packed lines, and then goes on from them one token at a time."""

    def __init__(self, model: Any) -> None:
        self.model, self.trunk, self.heads = model, model.transformer, model.config.n_head
        self.cache: list[Tensor] = []

    def start(self, embedded: Tensor, packing: Packing, words: slice, room: int = 0) -> Tensor:
        """The logits of `words` at the asked positions, up to a shift. `room` steps may follow."""
        longest = int(packing.lengths.max())
        self.lengths, self.longest, self.capacity = packing.tensor(packing.lengths), longest, longest + room
        # A cache is one block, and a GPU loses more by further kernels than by padding.
        bands = [packing] if room or embedded.is_cuda else packing.bands(PADDING)
        sizes = [int(band.lengths.sum()) for band in bands]
        attentions = [self._attention(band, keeps=room > 0) for band in bands]

        def attend(layer: int, projected: Tensor) -> Tensor:
            if len(bands) == 1:
                return attentions[0](projected)
            parts = zip(attentions, projected.split(sizes), strict=True)
            return torch.cat([attention(part) for attention, part in parts])

        positions, asked = packing.tensor(packing.positions), packing.tensor(packing.asked_positions)
        return self._logits(embedded, positions, attend, words, asked)

    def _attention(self, packing: Packing, keeps: bool) -> Callable[[Tensor], Tensor]:
        """Attention within each of the lines. If it `keeps`, each call adds a layer to the cache."""
        lines, longest = len(packing.lengths), int(packing.lengths.max())
        # Padding comes last in each row, where a causal mask hides it.
        rows = packing.starts[:, None] + np.minimum(np.arange(longest), packing.lengths[:, None] - 1)
        cells = np.repeat(np.arange(lines) * longest, packing.lengths) + packing.positions
        to_rows, from_rows = packing.tensor(rows.ravel()), packing.tensor(cells)
        dropout = self.model.config.attn_pdrop if self.model.training else 0

        def attention(projected: Tensor) -> Tensor:
            padded = projected.index_select(0, to_rows).view(lines, longest, 3, self.heads, -1)
            if keeps:
                self.cache.append(self._with_room(padded[:, :, 1:].permute(2, 0, 3, 1, 4)))
            query, key, value = (part.transpose(1, 2) for part in padded.unbind(2))
            mixed = F.scaled_dot_product_attention(query, key, value, dropout_p=dropout, is_causal=True)
            return mixed.transpose(1, 2).reshape(lines * longest, -1).index_select(0, from_rows)

        return attention

    def step(self, embedded: Tensor, words: slice) -> Tensor:
        """Add one position to each line, and give its logits."""
        lines = torch.arange(len(embedded), device=embedded.device)
        self.longest += 1
        seen = torch.arange(self.longest, device=embedded.device) <= self.lengths[:, None, None, None]

        def attend(layer: int, projected: Tensor) -> Tensor:
            parts = projected.view(len(lines), 3, self.heads, -1)
            # A masked position still counts if it holds NaN, as new memory may.
            self.cache[layer][:, :, :, self.longest - 1] = 0
            self.cache[layer][:, lines, :, self.lengths] = parts[:, 1:]
            key, value = self.cache[layer][:, :, :, : self.longest]
            return F.scaled_dot_product_attention(parts[:, 0, :, None], key, value, seen).flatten(1)

        logits = self._logits(embedded, self.lengths, attend, words, None)
        self.lengths = self.lengths + 1
        return logits

    def fork(self) -> "Gpt2Pass":
        """A pass for one trial step. It shares the cache, where this one's next step overwrites the trial."""
        return copy.copy(self)

    def keep(self, lines: Tensor) -> None:
        """Go on with these lines only."""
        self.lengths = self.lengths[lines]
        self.cache = [self._with_room(layer[:, lines, :, : self.longest]) for layer in self.cache]

    def _with_room(self, known: Tensor) -> Tensor:
        """A layer's cache: (keys, values) × lines × heads × positions × width. The room is left untouched."""
        cache = known.new_empty((*known.shape[:3], self.capacity, known.shape[4]))
        cache[:, :, :, : self.longest] = known
        return cache

    def _logits(
        self, embedded: Tensor, positions: Tensor, attend: Attend, words: slice, asked: Tensor | None
    ) -> Tensor:
        trunk = self.trunk
        hidden = trunk.drop(embedded + trunk.wpe(positions))
        for layer, block in enumerate(trunk.h):
            mixed = attend(layer, block.attn.c_attn(block.ln_1(hidden)))
            if asked is not None and layer == len(trunk.h) - 1:
                hidden, mixed = hidden.index_select(0, asked), mixed.index_select(0, asked)
            hidden = hidden + block.attn.resid_dropout(block.attn.c_proj(mixed))
            inner = F.gelu(block.mlp.c_fc(block.ln_2(hidden)), approximate="tanh")
            hidden = hidden + block.mlp.dropout(block.mlp.c_proj(inner))
        if words != slice(None):
            return exact_logits(self.model.lm_head, trunk.ln_f(hidden), words)
        return F.linear(trunk.ln_f(hidden), self._centred_output)

    @cached_property
    def _centred_output(self) -> Tensor:
        """The output layer less its mean row, which changes no probability.

        GPT-2's own logits lie near -100, where bfloat16 has steps of 0.5.
        """
        weight, kind = self.model.lm_head.weight, self.model.device.type
        centred = weight - weight.detach()[::WORDS_BETWEEN_SAMPLES].mean(0)
        return centred.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else centred
