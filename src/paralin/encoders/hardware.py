"""Where an encoder runs, in which precision, and how much it takes on at once."""

from dataclasses import dataclass

import torch
from torch import Tensor

from paralin.errors import InputError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def best_device() -> torch.device:
    """The GPU, if there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_precision(device: torch.device) -> str:
    """bfloat16 where the hardware multiplies it natively, since emulation is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


@dataclass(frozen=True)
class Hardware:
    """A device and the precision of its matrix products."""

    device: torch.device
    precision: str

    @classmethod
    def choose(cls, precision: str = "auto", device: str | None = None) -> "Hardware":
        """Resolve `auto` and the default device."""
        if precision != "auto" and precision not in PRECISIONS:
            raise InputError(f"The precision is auto, float32 or bfloat16, not {precision!r}.")
        chosen = best_device() if device is None else torch.device(device)
        return cls(chosen, best_precision(chosen) if precision == "auto" else precision)

    @property
    def dtype(self) -> torch.dtype:
        """The type of matrix products. Sums across blocks stay in float32."""
        return PRECISIONS[self.precision]

    @property
    def is_gpu(self) -> bool:
        """Whether work is queued on a device, and so overlaps the host's."""
        return self.device.type == "cuda"

    @property
    def packs_weights(self) -> bool:
        """Whether oneDNN multiplies. It uses AVX-512 on every CPU that has it, and torch's default does not."""
        wide = not self.is_gpu and torch.backends.cpu.get_cpu_capability() == "AVX512"
        return wide and torch.backends.mkldnn.is_available()

    def host_tensor(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        """Host memory that the device can copy to and from while it computes."""
        return torch.empty(shape, dtype=dtype, pin_memory=self.is_gpu)

    def send(self, values: list[int]) -> Tensor:
        """Put numbers on the device without waiting for its queue."""
        return torch.tensor(values, pin_memory=self.is_gpu).to(self.device, non_blocking=True)
