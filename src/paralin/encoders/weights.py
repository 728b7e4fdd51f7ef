"""An encoder's tensors, whatever head, prefix or file format they were saved with."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from paralin.encoders.architecture import Architecture, read_settings
from paralin.errors import InputError, some


class Weights:
    """Reads tensors by their names in the bare encoder, one at a time, so unused layers cost nothing."""

    def __init__(self, folder: Path, architecture: Architecture, device: torch.device) -> None:
        self._model, self._device = architecture.name, device
        readers = {name: read for path in _files(folder) for name, read in _readers(path).items()}
        first = "conv1.weight" if architecture.family == "whisper" else "feature_projection.projection.weight"
        prefixes = [name.removesuffix(first) for name in readers if f".{name}".endswith(f".{first}")]
        if len(prefixes) > 1:
            raise InputError(
                f"{self._model} holds several encoders ({some(prefixes)}). Save one of them alone."
            )
        prefix = prefixes[0] if prefixes else ""
        self._readers = {
            name[len(prefix) :]: read for name, read in readers.items() if name.startswith(prefix)
        }

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def __getitem__(self, name: str) -> Tensor:
        """A float32 copy on the device. A later change of the file does not reach it."""
        if name not in self:
            raise InputError(
                f"The weights of {self._model} lack the tensor {name}. Download or save the model again."
            )
        return self._readers[name]().to(self._device, copy=True).float()


def _files(folder: Path) -> list[Path]:
    for name in ("model.safetensors", "pytorch_model.bin"):
        if (folder / name).exists():
            return [folder / name]
        if parts := read_settings(folder / f"{name}.index.json").get("weight_map"):
            return [folder / part for part in sorted(set(parts.values()))]
    raise InputError(f"{folder} has neither model.safetensors nor pytorch_model.bin.")


def _readers(path: Path) -> dict[str, Callable[[], Tensor]]:
    try:
        if path.suffix == ".safetensors":
            file = safe_open(path, "pt")
            return {name: partial(file.get_tensor, name) for name in file.keys()}  # noqa: SIM118
        tensors = torch.load(path, map_location="cpu", weights_only=True)
        return {name: partial(tensors.get, name) for name in tensors}
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path} is damaged or holds more than tensors, and loading it could run code. "
            "Use a copy in safetensors."
        ) from error
    except (SafetensorError, OSError, RuntimeError, EOFError) as error:
        raise InputError(f"{path} can't be read ({error}). Download or save the model again.") from error
