"""What a training job asks of a cluster, and when it is out of date. Imports nothing heavy."""

import hashlib
import json
from pathlib import Path

from paralin.config.training import Training

# Slow enough for a model of 350 million weights on an older GPU. A job that runs out of time goes on from its
# checkpoint, so the limit that most clusters set is never passed.
EXAMPLES_A_MINUTE = {"tokens": 4_000, "audio": 600}
LONGEST_MINUTES = 24 * 60
USUAL_WEIGHTS_MB = 1_500


def training_minutes(training: Training, networks: int, hears_audio: bool, attempt: int) -> int:
    """The time limit."""
    speed = EXAMPLES_A_MINUTE["audio" if hears_audio else "tokens"] * training.gpus
    return min((20 + networks * training.steps * training.batch_size // speed) * attempt, LONGEST_MINUTES)


def training_memory_mb(record: Path, training: Training, attempt: int) -> int:
    """Room for the weights, their gradients, Adam's moments, the best weights and a checkpoint."""
    weights = USUAL_WEIGHTS_MB
    if record.exists():
        folder = Path(json.loads(record.read_text())["path"])
        sizes = [
            sum(file.stat().st_size for file in folder.glob(kind)) for kind in ("*.safetensors", "*.bin")
        ]
        weights = max(sizes) // 2**20 or weights
    return (4_000 + 8 * weights) * training.gpus * attempt


def tuning_stamp(utterances: Path) -> str:
    """A hash of all that fine-tuning takes from an utterance table."""
    import polars as pl

    table = pl.read_parquet(
        utterances, columns=["utterance", "clip", "emotion", "speaker", "split"], glob=False
    )
    return hashlib.sha256(table.sort("utterance").write_csv().encode()).hexdigest()[:16]
