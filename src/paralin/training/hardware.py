"""Where a network trains, and in which precision."""

import torch


def best_device() -> torch.device:
    """The GPU, if there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_name(device: torch.device) -> str:
    """The device, for the record of a run."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"


def resolve_precision(precision: str, device: torch.device) -> str:
    """`auto` becomes bfloat16 where the hardware has it."""
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"


def autocast(device: torch.device, precision: str) -> torch.autocast:
    """Mixed precision: matrix products in `precision`, weights and sums in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16")
