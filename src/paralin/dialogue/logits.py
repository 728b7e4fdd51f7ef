"""The labels' logits in float32. In bfloat16 their probabilities would come in coarse steps, and tie."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.hooks import RemovableHandle


def exact_logits(layer: Any, hidden: Tensor, words: slice) -> Tensor:
    """What an output layer gives for a few `words`."""
    bias = getattr(layer, "bias", None)
    with torch.autocast(hidden.device.type, enabled=False):
        return F.linear(
            hidden.float(), layer.weight[words].float(), None if bias is None else bias[words].float()
        )


def exact_in(layer: Any, words: slice) -> RemovableHandle:
    """A context in which the layer's own output is exact for `words`. A model may then scale or cap it."""

    def replace(_: Any, inputs: tuple[Tensor, ...], logits: Tensor) -> Tensor:
        logits = logits.float()
        logits[..., words] = exact_logits(layer, inputs[0], words)
        return logits

    return layer.register_forward_hook(replace)
