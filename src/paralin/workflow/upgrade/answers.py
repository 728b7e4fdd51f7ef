"""New answers from a dialogue model of version 0.1, whose probabilities came in coarse steps in bfloat16."""

import json
import logging
from pathlib import Path

import torch

from paralin.config.training import Training
from paralin.dialogue.examples import read_examples
from paralin.dialogue.networks import answer_from_folder
from paralin.dialogue.saved import read_description
from paralin.encoders.hardware import Hardware

log = logging.getLogger(__name__)


def answer_again(
    turns: Path, speech: Path | None, training: Training, model: Path, run: Path, threads: int
) -> None:
    """Replace the answers in the record `run` by those that the saved `model` gives now."""
    record, (recipe, _) = json.loads(run.read_bytes()), read_description(model)
    if recipe.hears_audio or all(part["precision"] == "float32" for part in record["parts"].values()):
        return
    torch.set_num_threads(threads)
    examples = read_examples(turns, speech, recipe.window, recipe.labels)
    asked, precision = examples["dev"] + examples["test"], Hardware.choose(training.precision).precision
    answers = answer_from_folder(model, recipe, [example.context for example in asked], precision)
    record["answers"] = [{"row": one.row} | found for one, found in zip(asked, answers, strict=True)]
    # The file may be a second name of the old one.
    run.unlink()
    run.write_text(json.dumps(record))
    log.info("The model has answered the dev and test sets again, with exact probabilities.")
