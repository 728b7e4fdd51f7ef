"""Greedy decoding of many prompts at once. Each task sees the model's own earlier answers."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from paralin.base.progress import track
from paralin.dialogue.model import ParalinGpt
from paralin.dialogue.prompts import Line, longest_response
from paralin.dialogue.recipe import CHAIN, Task
from paralin.training.hardware import autocast
from paralin.training.passes import passes

# For a sentiment its probabilities, in the order of the labels, and for the response its text.
Answers = dict[str, Any]
# The most cached positions and lines in a batch. A CPU is at full speed with 64 lines, and more add padding.
BATCH = {"cuda": (65_536, 512), "cpu": (12_288, 64)}


@torch.no_grad()
def decode(
    model: ParalinGpt, prompts: Sequence[Line], tasks: Sequence[Task], precision: str
) -> list[Answers]:
    """Each prompt's answer to each task."""
    answers: list[Answers] = [{} for _ in prompts]
    room = model.recipe.target_tokens if "response_text" in tasks else len(tasks)
    groups = passes([prompt.size + room for prompt in prompts], *BATCH[model.device.type])
    with autocast(model.device, precision):
        for group in track(groups, len(groups), "batches of prompts"):
            chain = _Chain(model, [prompts[place] for place in group], room)
            for task, found in chain.answers(tasks):
                for place, answer in zip(group, found, strict=True):
                    answers[place][task] = answer
    return answers


class _Chain:
    """Lines that grow by one answer after another."""

    def __init__(self, model: ParalinGpt, lines: list[Line], room: int) -> None:
        self.model, self.lines, self.room = model, lines, room
        self.unread: Tensor | None = None
        """The tokens that the running pass has yet to read. With none, a new pass reads the whole lines."""

    def _logits(self, words: slice) -> Tensor:
        if self.unread is None:
            self.running = self.model.new_pass()
            return self.running.start(*self.model.embed(self.lines, [1] * len(self.lines)), words, self.room)
        return self.running.step(self.model.embeddings(self.unread), words)

    def answers(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, list[Any]]]:
        """Each task with each line's answer."""
        summed = None
        for place, task in enumerate(tasks):
            if task == "response_text":
                yield task, self.text()
                continue
            # Only the markers compete, so the label is always valid.
            probabilities = self._logits(self.model.markers).float().softmax(-1) if summed is None else summed
            if self.model.recipe.sum_over_current and tuple(tasks[place : place + 2]) == CHAIN[:2]:
                summed = self._summed(probabilities)
            elif summed is not None:
                self._logits(self.model.markers)  # The pass has yet to read the current sentiment.
            yield task, self._decide(probabilities)

    def _summed(self, current: Tensor) -> Tensor:
        """The response's probabilities after each current sentiment, weighted by how probable that is."""
        markers, summed = self.model.markers, torch.zeros_like(current)
        for label, share in enumerate(current.T):
            marker = torch.full((len(current),), markers.start + label, device=current.device)
            logits = self.running.fork().step(self.model.embeddings(marker), markers)
            summed += share[:, None] * logits.float().softmax(-1)
        return summed

    def _decide(self, probabilities: Tensor) -> list[list[float]]:
        self.unread = probabilities.argmax(-1) + self.model.markers.start
        self._extend([[marker] for marker in self.unread.tolist()])
        return probabilities.tolist()

    def text(self) -> list[str]:
        """Only words compete. Lines that have ended leave the batch once they are a quarter of it."""
        vocabulary = self.model.vocabulary
        written: list[list[int]] = [[] for _ in self.lines]
        running = list(range(len(self.lines)))
        ended: set[int] = set()
        for _ in range(longest_response(self.model.recipe)):
            # In bfloat16 on a CPU, `argmax` takes five times as long as `max`.
            self.unread = self._logits(slice(None))[:, : vocabulary.first_marker].max(-1).indices
            for line, token in zip(running, self.unread.tolist(), strict=True):
                if token == vocabulary.end:
                    ended.add(line)
                elif line not in ended:
                    written[line].append(token)
            going = [place for place, line in enumerate(running) if line not in ended]
            if not going:
                break
            if len(going) <= 0.75 * len(running):
                kept = torch.tensor(going, device=self.unread.device)
                self.running.keep(kept)
                self.unread, running = self.unread[kept], [running[place] for place in going]
        self.unread = None
        self._extend([[*tokens, vocabulary.end] for tokens in written])
        return [vocabulary.text(tokens) for tokens in written]

    def _extend(self, tokens: list[list[int]]) -> None:
        self.lines = [line.followed_by(more) for line, more in zip(self.lines, tokens, strict=True)]
