"""The steps that torch does slowly, as kernels that are compiled on first use. torch is their oracle."""

import logging
from functools import cache

import torch

from paralin.encoders.hardware import Hardware, has_onednn
from paralin.encoders.rows import Steps
from paralin.kernels import LANES

TILE = 64
"""A GPU's kernels take a square of this side."""

log = logging.getLogger(__name__)


def on_cpu(hardware: Hardware, *widths: int) -> bool:
    """Whether Numba's kernels take rows of these widths. Numba brings its own compiler."""
    return not hardware.is_gpu and not any(width % LANES for width in widths)


def multiplies(hardware: Hardware, *widths: int) -> bool:
    """Whether Numba's kernels multiply matrices of these widths as fast as oneDNN does."""
    is_whole = not any(width % (2 * LANES) for width in widths)
    if (
        not (is_whole and on_cpu(hardware) and has_onednn())
        or hardware.has_amx
        or hardware.precision == "int8"
    ):
        return False
    from paralin.kernels.vectors import MULTIPLIES_PAIRS

    return hardware.precision == "float32" or MULTIPLIES_PAIRS


@cache
def on_gpu(hardware: Hardware) -> bool:
    """Whether Triton's kernels are used. Triton needs a C compiler."""
    if not hardware.is_gpu or hardware.precision != "bfloat16" or hardware.emulates:
        return False
    try:
        from paralin.encoders.kernels import gpu

        gpu.finish(torch.ones(512, device=hardware.device), torch.bfloat16, Steps())
    except Exception as error:  # noqa: BLE001 - a missing compiler, header or driver each fails its own way
        log.warning("Triton does not work here (%s), so the encoder takes torch's slower kernels.", error)
        return False
    return True
