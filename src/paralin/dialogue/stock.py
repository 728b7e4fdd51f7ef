"""Any other causal language model, through its own forward pass, with lines padded on the left."""

import copy
import inspect
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from paralin.dialogue.logits import exact_in
from paralin.dialogue.packing import Packing

# transformers has called the cache by each of these names.
CACHE_NAMES = ("cache", "past_key_values", "cache_params")


class StockPass:
    """The same calls as `Gpt2Pass`."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.accepted = inspect.signature(model.forward).parameters
        self.cache: Any = None

    def start(self, embedded: Tensor, packing: Packing, words: slice, room: int = 0) -> Tensor:
        """The logits of `words` at the asked positions. `room` is how many steps may follow."""
        longest, most = int(packing.lengths.max()), int(packing.asked.max())
        places = np.arange(longest) - (longest - packing.lengths[:, None])
        self.mask = packing.tensor(places >= 0)
        padded = embedded[packing.tensor(packing.starts[:, None] + places.clip(0))]
        logits = self._logits(padded, most, words, use_cache=bool(room))
        asked = np.flatnonzero(np.arange(most) >= most - packing.asked[:, None])
        return logits[..., words].flatten(0, 1)[packing.tensor(asked)]

    def step(self, embedded: Tensor, words: slice) -> Tensor:
        """Add one position to each line, and give its logits."""
        self.mask = F.pad(self.mask, (0, 1), value=1)
        return self._logits(embedded[:, None], 1, words, use_cache=True)[:, 0, words]

    def fork(self) -> "StockPass":
        """A pass for one trial step, which leaves this one as it is."""
        forked = copy.copy(self)
        forked.cache = copy.deepcopy(self.cache)
        return forked

    def keep(self, lines: Tensor) -> None:
        """Go on with these lines only."""
        self.mask = self.mask[lines]
        self.cache.reorder_cache(lines)

    def _logits(self, embedded: Tensor, last: int, words: slice, use_cache: bool) -> Tensor:
        # Positions count real tokens only; by default they would count the padding too.
        positions = torch.clamp(self.mask.cumsum(1) - 1, min=0)[:, -embedded.shape[1] :]
        optional = {"position_ids": positions, "logits_to_keep": last} | dict.fromkeys(
            CACHE_NAMES, self.cache
        )
        with nullcontext() if words == slice(None) else exact_in(self.model.get_output_embeddings(), words):
            output = self.model(
                inputs_embeds=embedded,
                attention_mask=self.mask,
                use_cache=use_cache,
                **{name: value for name, value in optional.items() if name in self.accepted},
            )
        self.cache = next((output[name] for name in CACHE_NAMES if name in output), None)
        return output.logits[:, -last:]
