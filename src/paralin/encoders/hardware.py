"""Where a model runs, and in which precision."""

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
        native = has_avx512() and torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


def has_avx512() -> bool:
    """Whether torch uses AVX-512 on this processor."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def has_onednn() -> bool:
    """Whether oneDNN has fast matrix products for this processor."""
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available()


@dataclass(frozen=True)
class Hardware:
    """A device and the precision of its matrix products."""

    device: torch.device
    precision: str

    @classmethod
    def choose(cls, precision: str = "auto", device: str | None = None) -> "Hardware":
        """Resolve `auto` and the default device."""
        if precision not in ("auto", "int8", *PRECISIONS):
            raise InputError(f"The precision is auto, float32, bfloat16 or int8, not {precision!r}.")
        chosen = torch.device(device or ("cpu" if precision == "int8" else best_device()))
        if precision == "int8" and not (chosen.type == "cpu" and has_onednn()):
            raise InputError(
                "int8 runs only on an Intel or AMD processor with AVX2. Choose `precision: auto`."
            )
        return cls(chosen, best_precision(chosen) if precision == "auto" else precision)

    @property
    def dtype(self) -> torch.dtype:
        """The type of matrix products, or of those that int8 leaves. Sums across blocks stay in float32."""
        return PRECISIONS[best_precision(self.device) if self.precision == "int8" else self.precision]

    @property
    def emulates(self) -> bool:
        """Whether bfloat16 is wanted of hardware that lacks it."""
        return self.precision == "bfloat16" and best_precision(self.device) != "bfloat16"

    @property
    def has_amx(self) -> bool:
        """Whether the products go to the processor's matrix unit, which only torch's own kernels use."""
        return self.dtype == torch.bfloat16 and torch.cpu._is_amx_tile_supported()

    @property
    def is_gpu(self) -> bool:
        """Whether work is queued on a device, and so overlaps the host's."""
        return self.device.type == "cuda"

    def host_tensor(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        """Host memory that the device can copy to and from while it computes."""
        return torch.empty(shape, dtype=dtype, pin_memory=self.is_gpu)

    def send(self, values: list[int]) -> Tensor:
        """Put numbers on the device without waiting for its queue."""
        return torch.tensor(values, pin_memory=self.is_gpu).to(self.device, non_blocking=True)
