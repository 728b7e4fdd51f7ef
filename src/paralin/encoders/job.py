"""The extraction job."""

import json
import logging
from pathlib import Path

import torch

from paralin.encoders.architecture import Layer, read_architecture
from paralin.encoders.extraction import extract, read_list
from paralin.encoders.hardware import Hardware, best_precision
from paralin.encoders.network import Network
from paralin.hub import model_folder

log = logging.getLogger(__name__)


def extract_shard(
    name: str,
    model: Path,
    precision: str,
    clips: Path,
    layers: list[Layer],
    pooled: bool,
    shards: list[Path],
    threads: int,
    resolved: Path | None = None,
) -> None:
    """Write one shard for each of `layers`. `model` is a model's record, or the folder that fine-tuning made."""
    hardware = Hardware.choose(json.loads(resolved.read_text())["precision"] if resolved else precision)
    # With a GPU the threads decode, one clip each.
    torch.set_num_threads(1 if hardware.is_gpu else threads)
    folder = model if model.is_dir() else model_folder(model)
    architecture = read_architecture(folder, name)
    depth = max(map(architecture.depth, layers))
    sources = read_list(clips)
    log.info(
        "%s clips through %s in %s on %s", f"{len(sources):,}", name, hardware.precision, hardware.device
    )
    if hardware.precision == "bfloat16" and best_precision(hardware.device) != "bfloat16":
        log.warning(
            "This hardware only emulates bfloat16, slowly. `precision: float32` would be faster here."
        )
    network = Network(folder, architecture, depth, hardware)
    failed = extract(network, sources, dict(zip(shards, layers, strict=True)), pooled=pooled, threads=threads)
    for source, reason in failed.items():
        log.warning("Left out %s: %s", source, reason)
