"""The job that has a trained model answer the test set with the speech of other turns swapped in.

A model that ignores the voice scores as before. What it loses is what it took from the voice.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from paralin.base.hub import model_folder
from paralin.base.storage import FORMAT_VERSION
from paralin.dialogue.examples import Context, Example, read_examples
from paralin.dialogue.networks import answer_from_folder
from paralin.dialogue.saved import read_description
from paralin.encoders.hardware import Hardware


def answer_swapped(
    turns: Path,
    speech: Path,
    model: Path,
    pretrained: Path,
    precision: str,
    seed: int,
    run: Path,
    threads: int,
) -> None:
    """`pretrained` is the record of the language model, which adapters need."""
    torch.set_num_threads(threads)
    recipe, _ = read_description(model)
    test = read_examples(turns, speech, recipe.window, recipe.labels)["test"]
    contexts, precision = swapped(test, seed), Hardware.choose(precision).precision
    base = model_folder(pretrained) if recipe.lora_rank else None
    found = answer_from_folder(model, recipe, contexts, precision, base)
    answers = [{"row": example.row} | one for example, one in zip(test, found, strict=True)]
    run.write_text(json.dumps({"format_version": FORMAT_VERSION, "answers": answers}))


def swapped(examples: Sequence[Example], seed: int) -> list[Context]:
    """The turns form a ring in random order, and each takes the speech of the next. Its words stay."""
    turns = list(dict.fromkeys(turn for one in examples for turn in (*one.history, one.current)))
    ring = [turns[place] for place in np.random.default_rng(seed).permutation(len(turns))]
    dubbed = {
        turn: replace(turn, speech=other.speech)
        for turn, other in zip(ring, ring[1:] + ring[:1], strict=True)
    }
    return [
        one.context._replace(history=[dubbed[turn] for turn in one.history], current=dubbed[one.current])
        for one in examples
    ]
