"""A variant's networks behind one face, whether they read tokens or hear audio."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from paralin.dialogue.decoding import Answers, decode
from paralin.dialogue.examples import Context, EncodedTurn, Example
from paralin.dialogue.model import ParalinGpt
from paralin.dialogue.prompts import Vocabulary, longest_response, prompt, training_line
from paralin.dialogue.recipe import Recipe, Task
from paralin.encoders.hardware import best_device
from paralin.errors import InputError
from paralin.training.clips import LabelledAudio
from paralin.training.loop import TrainingTask
from paralin.training.speech import SpeechClassifier

Network = ParalinGpt | SpeechClassifier
LONGEST_CLIP = 30

log = logging.getLogger(__name__)


def task_for(
    recipe: Recipe,
    tasks: Sequence[Task],
    pretrained: Path,
    train: Sequence[Example],
    dev: Sequence[Example],
    precision: str = "float32",
) -> TrainingTask:
    """What one network learns. `pretrained` is the language model, or the speech classifier's encoder.

    `precision` is that of the weights which adapters leave frozen.
    """
    if recipe.hears_audio:
        return TrainingTask(
            partial(SpeechClassifier.from_encoder, pretrained, recipe.labels),
            *([_labelled_clip(example, tasks[0]) for example in split] for split in (train, dev)),
        )
    if recipe.speaker_marks and not any(example.current.speaker for example in train):
        raise InputError("`speaker_marks` needs a corpus with a `speaker` column.")
    vocabulary = Vocabulary(pretrained, recipe)
    _log_cuts(train, recipe, vocabulary)
    speech = np.array([example.current.speech for example in train]) if recipe.reads_features else None
    return TrainingTask(
        partial(ParalinGpt.from_language_model, pretrained, recipe, speech, precision),
        *([training_line(example, tasks, recipe, vocabulary) for example in split] for split in (train, dev)),
    )


def _log_cuts(train: Sequence[Example], recipe: Recipe, vocabulary: Vocabulary) -> None:
    unlimited = replace(recipe, prompt_tokens=sys.maxsize)
    prompts = [prompt(one.context, unlimited, vocabulary).size > recipe.prompt_tokens for one in train]
    responses = [len(vocabulary.words(one.response.text)) > longest_response(recipe) for one in train]
    log.info(
        "%.1f%% of the prompts and %.1f%% of the responses are cut to fit",
        *100 * np.mean([prompts, responses], 1),
    )


def answer(
    network: Network, contexts: Sequence[Context], tasks: Sequence[Task], precision: str
) -> list[Answers]:
    """The answers for each history and current turn. No response is at hand here."""
    if isinstance(network, SpeechClassifier):
        probabilities = network.probabilities([_clip(context.current) for context in contexts], precision)
        return [{tasks[0]: row} for row in probabilities.tolist()]
    prompts = [prompt(context, network.recipe, network.vocabulary) for context in contexts]
    return decode(network, prompts, tasks, precision)


def answer_from_folder(
    model: Path, recipe: Recipe, contexts: Sequence[Context], precision: str, base: Path | None = None
) -> list[Answers]:
    """The answers of all the networks of a saved variant."""
    answers: list[Answers] = [{} for _ in contexts]
    for part, tasks in recipe.parts.items():
        found = answer(load_network(model / part, recipe, precision, base), contexts, tasks, precision)
        answers = [known | more for known, more in zip(answers, found, strict=True)]
    return answers


def load_network(folder: Path, recipe: Recipe, precision: str, base: Path | None = None) -> Network:
    """A network that was saved to `folder`, ready to answer. Adapters need their `base` model's folder."""
    network: Network = (
        SpeechClassifier.load(folder)
        if recipe.hears_audio
        else ParalinGpt.load(folder, recipe, base, precision)
    )
    return network.to(best_device()).eval()


def _labelled_clip(example: Example, task: Task) -> LabelledAudio:
    return _clip(
        example.current, (example.current if task == "current_sentiment" else example.response).sentiment
    )


def _clip(turn: EncodedTurn, label: int | None = None) -> LabelledAudio:
    assert turn.audio is not None
    return LabelledAudio(turn.audio, LONGEST_CLIP, label or 0)
