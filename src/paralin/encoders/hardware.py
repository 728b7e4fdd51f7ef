"""Where an encoder runs, in which precision, and how much it takes on at once."""

import logging
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from paralin.errors import InputError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}

log = logging.getLogger(__name__)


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


@cache
def _triton_works(device: torch.device) -> bool:
    try:
        from paralin.encoders.kernels import normalise

        ones = torch.ones(512, device=device)
        normalise(ones.bfloat16(), ones, ones, 1e-5, torch.bfloat16, gelu=True)
    except Exception as error:  # noqa: BLE001 - a missing compiler, header or driver each fails its own way
        log.warning("Triton does not work here (%s), so the encoder takes torch's slower kernels.", error)
        return False
    return True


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
    def emulates(self) -> bool:
        """Whether bfloat16 is wanted of hardware that lacks it."""
        return self.precision == "bfloat16" and best_precision(self.device) != "bfloat16"

    @property
    def is_gpu(self) -> bool:
        """Whether work is queued on a device, and so overlaps the host's."""
        return self.device.type == "cuda"

    @property
    def packs_weights(self) -> bool:
        """Whether oneDNN multiplies. Unlike torch's default, it uses AVX-512 on every CPU that has it."""
        wide = not self.is_gpu and torch.backends.cpu.get_cpu_capability() == "AVX512"
        return wide and torch.backends.mkldnn.is_available()

    @property
    def has_kernels(self) -> bool:
        """Whether `paralin.encoders.kernels` is used. Triton builds them on first use, with a C compiler."""
        return (
            self.is_gpu and self.precision == "bfloat16" and not self.emulates and _triton_works(self.device)
        )

    def host_tensor(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        """Host memory that the device can copy to and from while it computes."""
        return torch.empty(shape, dtype=dtype, pin_memory=self.is_gpu)

    def send(self, values: list[int]) -> Tensor:
        """Put numbers on the device without waiting for its queue."""
        return torch.tensor(values, pin_memory=self.is_gpu).to(self.device, non_blocking=True)
