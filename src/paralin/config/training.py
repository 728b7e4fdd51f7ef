"""The `training` section, of the dialogue study and of an encoder's fine-tuning."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from paralin.config.base import Section


class Training(Section):
    """Adam, with the best weights chosen by the loss on the dev set."""

    steps: PositiveInt = 100_000
    """Updates of the weights."""
    batch_size: PositiveInt = 32
    """Examples in one update, over all GPUs and passes together."""
    learning_rate: PositiveFloat = 1e-4
    """Adam's learning rate."""
    warmup_steps: NonNegativeInt = 0
    """Steps over which the learning rate rises from zero."""
    schedule: Literal["constant", "linear"] = "constant"
    """After the warm-up the rate stays, or falls to zero at the last step."""
    weight_decay: NonNegativeFloat = 0
    """Decoupled weight decay, as in AdamW."""
    clip_norm: PositiveFloat | None = None
    """The largest norm of the gradient. By default it is not clipped."""
    evaluate_every: PositiveInt | None = None
    """Steps between measurements of the dev loss. By default a tenth of `steps`, and at most 500."""
    patience: PositiveInt | None = None
    """Stop after this many measurements without a lower dev loss. By default all steps run."""
    accumulation: PositiveInt = 1
    """The fewest passes that each GPU cuts its part of a batch into. More passes need less memory."""
    gpus: PositiveInt = 1
    """GPUs of one machine that share each batch. Without a GPU, this many CPU processes do."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` is bfloat16 arithmetic where the hardware has it. The weights are always float32."""
    checkpoint_minutes: NonNegativeFloat = 10
    """Minutes between checkpoints, which is the most work that a kill can lose."""

    @model_validator(mode="after")
    def _every_pass_has_an_example(self) -> Self:
        if self.batch_size < self.gpus * self.accumulation:
            raise ValueError(
                "`batch_size` is the whole batch, so it must be at least `gpus` × `accumulation`"
            )
        return self
