"""Low-rank adapters (LoRA), by peft, on a language model whose own weights stay frozen."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import xxhash
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from paralin.base.hub import fetch_revision
from paralin.dialogue.recipe import Recipe
from paralin.errors import InputError, some

WEIGHTS_FILE = "adapter_model.safetensors"
# What the backward pass keeps of one position in one block, in bytes for each unit of the model's width and
# each byte of a weight. It is counted for Llama's blocks with an adapter on every linear layer.
KEPT_BYTES = 32
# The share of a GPU's memory beside the weights that one pass may fill.
PASS_SHARE = 0.6
DIGESTED_NUMBERS = 256


def add_adapters(model: Any, recipe: Recipe, new_tokens: Iterable[int]) -> None:
    """Freeze the model, but for an adapter on each linear layer of its blocks and the new tokens' rows."""
    # Importing peft takes seconds, which a model without adapters need not spend.
    from peft import LoraConfig, inject_adapter_in_model

    names = {module: name for name, module in model.named_modules()}
    inputs, outputs = model.get_input_embeddings(), model.get_output_embeddings()
    tables = [inputs] if inputs.weight is outputs.weight else [inputs, outputs]
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.lora_rank,
        lora_alpha=recipe.lora_alpha,
        target_modules="all-linear",
        fan_in_fan_out=model.config.model_type == "gpt2",
        trainable_token_indices={names[table]: list(new_tokens) for table in tables},
    )
    inject_adapter_in_model(config, model)
    for weight in model.parameters():
        if weight.requires_grad:
            weight.data = weight.data.float()


def positions_that_fit(model: Any, memory_bytes: int) -> int:
    """The positions of one training pass on a GPU. A trained weight has a gradient and two moments too."""
    weights = sum(weight.nbytes * (4 if weight.requires_grad else 1) for weight in model.parameters())
    shape = model.config.get_text_config()
    position = KEPT_BYTES * model.dtype.itemsize * shape.hidden_size * shape.num_hidden_layers
    return int(PASS_SHARE * (memory_bytes - weights) / position)


def save_adapters(model: Any, folder: Path, base: str, revision: str) -> None:
    """Write the trained weights alone, and a description that names the base model."""
    from peft import get_peft_model_state_dict

    config = model.peft_config["default"]
    config.base_model_name_or_path, config.revision = base, revision
    config.target_modules = sorted(config.target_modules)
    config.save_pretrained(folder)
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    named = {f"base_model.model.{name}": weight.clone() for name, weight in weights.items()}
    save_file(named, folder / WEIGHTS_FILE, {"format": "pt", "base": _digest_of_base(model)})


def base_of(folder: Path, instead: Path | None = None) -> Path:
    """The folder of the model that saved adapters were trained on. It may have moved to `instead`."""
    config = json.loads((folder / "adapter_config.json").read_bytes())
    try:
        return fetch_revision(instead or config["base_model_name_or_path"], config["revision"])
    except InputError as error:
        raise InputError(
            f"The adapters in {folder} need their base model. {error} If it has moved, give it as `--base`."
        ) from error


def load_adapters(model: Any, folder: Path) -> None:
    """Put saved weights into a model that `add_adapters` has prepared."""
    from peft import get_peft_model_state_dict, set_peft_model_state_dict

    stored = load_file(folder / WEIGHTS_FILE)
    weights = {name.removeprefix("base_model.model."): weight for name, weight in stored.items()}
    if odd := weights.keys() ^ get_peft_model_state_dict(model, save_embedding_layers=False).keys():
        raise InputError(f"The adapters in {folder} do not fit their base model: {some(sorted(odd), 3)}.")
    with safe_open(folder / WEIGHTS_FILE, "pt") as file:
        if file.metadata().get("base") != _digest_of_base(model):
            raise InputError(
                f"The adapters in {folder} were trained on other weights than those of this base model. "
                "Their adapter_config.json names the right one."
            )
    set_peft_model_state_dict(model, weights)


def _digest_of_base(model: Any) -> str:
    """A hash of the first numbers of each frozen tensor, which is the same in either precision."""
    frozen = (weight for _, weight in sorted(model.named_parameters()) if not weight.requires_grad)
    starts = torch.cat([weight.flatten()[:DIGESTED_NUMBERS].bfloat16().cpu() for weight in frozen])
    return xxhash.xxh3_64_hexdigest(starts.view(torch.int16).numpy().tobytes())
