"""Resolve `precision: auto` once a study, so that its shards agree whatever machines they run on."""

import json
import logging
from pathlib import Path

import torch

from paralin.encoders.hardware import Hardware
from paralin.storage import FORMAT_VERSION

log = logging.getLogger(__name__)


def record_precision(record: Path) -> None:
    """Write the best precision of this machine."""
    hardware = Hardware.choose()
    cpu = f"CPU with {torch.backends.cpu.get_cpu_capability()}"
    device = torch.cuda.get_device_name() if hardware.is_gpu else cpu
    log.info("%s, chosen on a %s", hardware.precision, device)
    fields = {"format_version": FORMAT_VERSION, "precision": hardware.precision, "device": device}
    record.write_text(json.dumps(fields, indent=2))
