"""Which extraction jobs a study needs, and what their files are called. Imports nothing heavy."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePath

from paralin.config.encoder import EncoderSettings
from paralin.config.study import Study
from paralin.config.vowels import MAIN

LAST = "last"


@dataclass
class Extraction:
    """One pass of one model over each shard, which yields all the layers that the study wants of it."""

    rule: str
    key: str
    pooled: bool
    corpora: list[str]
    layers: list[str]


def model_key(model: str, *more: str) -> str:
    """A file name for a model: its own name, and a hash that tells it from its namesakes."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", PurePath(model).name).strip("-")[:48] or "model"
    return f"{readable}-{hashlib.sha256(repr((model, *more)).encode()).hexdigest()[:8]}"


def tuned_key(encoder: EncoderSettings) -> str | None:
    """The name of the encoder's folder under `finetuned/`, if the study fine-tunes it."""
    finetune = getattr(encoder, "finetune", None)
    return finetune and model_key(encoder.model, finetune.model_dump_json(exclude_defaults=True))


def encoder_key(encoder: EncoderSettings) -> str:
    """The name of the encoder's folder under `features/`. Its layers share it."""
    return model_key(encoder.model, encoder.precision, tuned_key(encoder) or "")


def layer_name(encoder: EncoderSettings) -> str:
    """The layer as file names spell it."""
    return LAST if encoder.layer is None else str(encoder.layer)


def layer_number(name: str) -> int | None:
    """The inverse of `layer_name`."""
    return None if name == LAST else int(name)


def encoders_of(study: Study) -> list[EncoderSettings]:
    """Every encoder that the study names."""
    analyses = study.vowels.analyses(study.seed).values() if study.vowels else []
    return [analysis.encoder for analysis in analyses] + ([study.dialogue.encoder] if study.dialogue else [])


def extractions(study: Study) -> list[Extraction]:
    """The passes of the vowel study, each named after its first analysis, and that of the dialogue study."""
    found: dict[str, Extraction] = {}
    for name, analysis in (study.vowels.analyses(study.seed) if study.vowels else {}).items():
        key, layer = encoder_key(analysis.encoder), layer_name(analysis.encoder)
        rule = "extract" if name == MAIN else f"extract_for_{name}"
        layers = found.setdefault(key, Extraction(rule, key, False, study.vowel_corpora, [])).layers
        if layer not in layers:
            layers.append(layer)
    if study.dialogue is None:
        return list(found.values())
    encoder = study.dialogue.encoder
    heard = [study.dialogue.corpus] if study.dialogue.uses_speech else []
    return [
        *found.values(),
        Extraction("extract_pooled", encoder_key(encoder), True, heard, [layer_name(encoder)]),
    ]
