"""Answers that need no model. They are given for the same examples as a model's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from paralin.dialogue.examples import Example
from paralin.dialogue.recipe import SENTIMENTS

Answers = dict[int, dict[str, Any]]
"""For each example's row, the answer to each task. A sentiment is answered by its probabilities."""


def truth(example: Example, task: str) -> Any:
    """The right answer to a task."""
    if task == "response_text":
        return example.response.text
    return (example.current if task == "current_sentiment" else example.response).sentiment


def trivial_answers(train: Sequence[Example], asked: Sequence[Example]) -> dict[str, Answers]:
    """The three baselines.

    `copy_last` repeats the last label that a model could know, that of the turn before the current one. At a
    dialogue's start it is the majority.
    """
    majority = {
        task: _certain(_most_frequent(truth(example, task) for example in train))
        for task in ("current_sentiment", "response_sentiment")
    }
    response = {"response_text": _most_frequent(example.response.text for example in train)}
    return {
        "majority": {example.row: majority for example in asked},
        "copy_last": {
            example.row: dict.fromkeys(majority, _certain(example.history[-1].sentiment))
            if example.history
            else majority
            for example in asked
        },
        "frequent_response": {example.row: response for example in asked},
    }


def _most_frequent(values: Iterable[Any]) -> Any:
    counts = Counter(values)
    return max(sorted(counts), key=counts.__getitem__)


def _certain(sentiment: int | None) -> list[float]:
    return [float(place == sentiment) for place in range(len(SENTIMENTS))]
