"""The `encoder` section of either study."""

from typing import Literal

from pydantic import NonNegativeInt

from paralin.config.base import ModelName, Section


class EncoderSettings(Section):
    """A speech encoder and the layer to read."""

    model: ModelName = "microsoft/wavlm-large"
    """A name on the Hugging Face hub, or a folder."""
    layer: NonNegativeInt | None = None
    """Layer N is transformers' `hidden_states[N]`. By default the last one."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` is bfloat16 where the hardware has it. It is resolved once a study, and recorded."""
