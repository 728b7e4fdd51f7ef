"""Give a job the product that version 0.1 made from the same inputs and settings."""

import hashlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock
from pydantic import TypeAdapter

from paralin.base.hub import files_of
from paralin.base.store import Store, content_hash, duplicate, files_below, key_of
from paralin.config.finetune import Finetune
from paralin.config.training import Training
from paralin.dialogue.recipe import Recipe
from paralin.encoders.reuse import CLIPS, is_pooled
from paralin.encoders.store import read_index
from paralin.workflow.upgrade import JOBS, RELEASE

Record = dict[str, Any]
VERSIONS = {"paralin": "0.1.0"}

log = logging.getLogger(__name__)


def adopt(stage: str, new: Record, threads: int) -> Record | None:
    """Write a job's outputs from the old ones, and return what those cost. `new` are the job's arguments.

    Old features are only laid where the job looks for stored clips, since a shard now holds other clips.
    """
    if stage.startswith("extract"):
        _offer_features(new)
    is_same = {
        "synthesise": _same_language,
        "codebook": _same_codebook,
        "finetune": _same_tuning,
        "train_variant": _same_training,
    }.get(stage)
    for path, old in _old_jobs(stage):
        if (
            is_same
            and all(Path(RELEASE, one).exists() for one in old["outputs"].values())
            and is_same(old, new)
        ):
            for output, made in old["outputs"].items():
                source = Path(RELEASE, made)
                for name, file in (files_below(source) if source.is_dir() else {"": source}).items():
                    if name != ".snakemake_timestamp":
                        duplicate(file, new[output] / name)
            log.info("Taken over from paralin 0.1: %s", path)
            if stage == "train_variant":
                from paralin.workflow.upgrade.answers import answer_again

                speech = Path(new["speech"]) if new.get("speech") else None
                training = Training.model_validate(new["training"])
                answer_again(Path(new["turns"]), speech, training, new["model"], new["run"], threads)
            return old["cost"] | {"versions": VERSIONS}
    return None


def _old_jobs(stage: str) -> Iterator[tuple[str, Record]]:
    return ((path, old) for path, old in json.loads(Path(JOBS).read_bytes()).items() if old["stage"] == stage)


def _same_language(old: Record, new: Record) -> bool:
    """Its synthetic speech had random noise, so making it again would repeat all that follows."""
    return old["arguments"]["language"] == new["language"]


def _same_codebook(old: Record, new: Record) -> bool:
    given = old["arguments"]
    is_like = all(given[name] == new[name] for name in ("k", "seed", "method"))
    return is_like and _same_file(given["frames"], new["frames"])


def _same_tuning(old: Record, new: Record) -> bool:
    """An encoder that must now obey the dialogue study's `sets` once learnt from that study's test set."""
    table = pl.read_parquet(new["utterances"], columns=["utterance", "clip", "emotion", "speaker", "split"])
    stamp = hashlib.sha256(table.sort("utterance").write_csv().encode()).hexdigest()[:16]
    before, now = (
        Finetune.model_validate(one["settings"] | {"corpus": "c"}) for one in (old["arguments"], new)
    )
    return (
        not (new.get("sets") or new.get("held_out"))
        and (old["watch"], old["arguments"]["seed"]) == (stamp, new["seed"])
        and before.model_dump(exclude={"training"}) == now.model_dump(exclude={"training"})
        and _same_settings(before.training, now.training)
        and _same_weights(old["arguments"]["pretrained"], new["pretrained"])
    )


def _same_training(old: Record, new: Record) -> bool:
    given, recipe = old["arguments"], TypeAdapter(Recipe).validate_python
    if (recipe(given["recipe"]), given["seed"]) != (recipe(new["recipe"]), new["seed"]):
        return False
    before, now = pl.read_parquet(Path(RELEASE, given["turns"])), pl.read_parquet(new["turns"])
    columns = [name for name in now.columns if name in before.columns and name not in ("audio", "duration")]
    return (
        before.select(columns).equals(now.select(columns))
        and _same_settings(
            Training.model_validate(given["training"]), Training.model_validate(new["training"])
        )
        and _same_weights(given["pretrained"], new["pretrained"])
        and ("speech" not in given or _same_file(given["speech"], new["speech"]))
    )


def _offer_features(new: Record) -> None:
    """Make a product of each old shard that this job would otherwise encode again."""
    store, wanted = Store(Path()), set(pl.read_parquet(new["clips"], columns=["clip"])["clip"])
    is_same: dict[str, bool] = {}
    for path, old in _old_jobs("extract"):
        given, shard = old["arguments"], Path(RELEASE, path)
        precision = _read(given["resolved"])["precision"] if "resolved" in given else given["precision"]
        if given["model"] not in is_same:
            is_same[given["model"]] = _same_weights(given["model"], new["model"])
        if not (
            is_same[given["model"]] and precision == new["precision"] and new["padding"] and shard.exists()
        ):
            continue
        for name, layer in new["layers"].items():
            if (
                shard.parent.name
                != f"{'pooled' if is_pooled(name) else 'frames'}-{'last' if layer is None else layer}"
            ):
                continue
            product = f"extract_released/{key_of(path, name)}"
            if store.record_path(product).exists():
                continue
            index = read_index(shard)
            with FileLock(f"{shard}.lock"):
                if not wanted.isdisjoint(index.clips) and not store.record_path(product).exists():
                    duplicate(shard, store.root / product / "shards" / name)
                    (store.root / product / "shards" / CLIPS).write_text(
                        "\n".join([*index.clips, *index.failed])
                    )
                    seconds = old["cost"].get("seconds", 0) / len(given["layers"])
                    store.commit(product, seconds=seconds, versions=VERSIONS)


def _same_settings(before: Training, now: Training) -> bool:
    return before.model_dump(exclude={"checkpoint_minutes"}) == now.model_dump(exclude={"checkpoint_minutes"})


def _same_weights(old: str, new: str) -> bool:
    def weights(model: Path) -> object:
        if model.is_dir():
            return [content_hash(file) for file in files_of(model) if file.suffix == ".safetensors"]
        return json.loads(model.read_bytes())["revision"]

    return weights(Path(RELEASE, old)) == weights(Path(new))


def _same_file(old: str, new: str) -> bool:
    return content_hash(Path(RELEASE, old)) == content_hash(Path(new))


def _read(old: str) -> Record:
    return json.loads(Path(RELEASE, old).read_bytes())
