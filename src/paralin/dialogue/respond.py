"""Both sentiments and a reply for new conversations, from a saved model."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from paralin.dialogue.conversation import Turn, read_conversations
from paralin.dialogue.examples import Context, EncodedTurn
from paralin.dialogue.saved import ENCODER, read_description
from paralin.errors import InputError, some

__all__ = ["Reply", "Responder", "Turn", "printed", "respond_to_file"]

CONVERSATIONS_AT_ONCE = 64
NEWCOMER = "newcomer"


@dataclass(frozen=True)
class Reply:
    """A model's answer. What the model does not predict is `None` or empty."""

    current_sentiment: str | None = None
    current_probabilities: dict[str, float] = field(default_factory=dict)
    response_sentiment: str | None = None
    response_probabilities: dict[str, float] = field(default_factory=dict)
    text: str | None = None
    transcripts: dict[int, str] = field(default_factory=dict)
    """What Whisper wrote for turns without text, by their number from 1."""

    def as_dict(self) -> dict[str, Any]:
        """The reply as plain data."""
        return {name: value for name, value in asdict(self).items() if value or name != "transcripts"}

    def __str__(self) -> str:
        lines = [f"turn {number}, as heard: {text}" for number, text in self.transcripts.items()]
        lines += [
            f"{name} sentiment: {label} ({', '.join(f'{key} {value:.2f}' for key, value in chances.items())})"
            for name, label, chances in (
                ("current", self.current_sentiment, self.current_probabilities),
                ("response", self.response_sentiment, self.response_probabilities),
            )
            if label
        ]
        return "\n".join(lines if self.text is None else [*lines, f"reply: {self.text}"])


class Responder:
    """A saved variant, loaded once for any number of conversations.

    `whisper` and `language` are for turns without text; by default Whisper finds the language. `base` is the
    folder of the adapters' base model, if that is no longer where it was.
    """

    def __init__(
        self,
        model: str | PathLike[str],
        whisper: str | None = None,
        language: str | None = None,
        base: str | PathLike[str] | None = None,
    ) -> None:
        folder = Path(model).expanduser()
        self.recipe, description = read_description(folder)
        # Imported late, so that a wrong folder or table is refused at once.
        from paralin.dialogue.adapters import base_of
        from paralin.dialogue.hearing import Hearing
        from paralin.dialogue.networks import load_network
        from paralin.encoders.hardware import Hardware

        parts, frozen, self.precision = self.recipe.parts, None, "float32"
        if self.recipe.lora_rank:
            frozen = base_of(folder / next(iter(parts)), Path(base) if base else None)
            self.precision = Hardware.choose().precision
        self.networks = {
            tasks: load_network(folder / part, self.recipe, self.precision, frozen)
            for part, tasks in parts.items()
        }
        self.hearing = Hearing(
            self.recipe, folder / ENCODER, description.get("encoder", {}), whisper, language
        )

    def respond(self, turns: Sequence[Turn], responder: str | None = None) -> Reply:
        """Answer the last turn, whose own sentiment is never read.

        An earlier turn that lacks the sentiment which the model wants gets the one that the model predicts.
        For a model with speaker marks, `responder` is who answers: by default the last other speaker.
        """
        return self.respond_all({"": turns}, responder)[""]

    def respond_all(
        self, conversations: Mapping[str, Sequence[Turn]], responder: str | None = None
    ) -> dict[str, Reply]:
        """Like `respond`, for many named conversations in batches."""
        if responder and not self.recipe.speaker_marks:
            raise InputError("This model was trained without `speaker_marks`, so it takes no responder.")
        names, replies = list(conversations), {}
        for first in range(0, len(names), CONVERSATIONS_AT_ONCE):
            batch = {name: conversations[name] for name in names[first : first + CONVERSATIONS_AT_ONCE]}
            said, transcripts = self._said(batch, named=len(names) > 1)
            self._fill_in_labels(said, batch)
            contexts = [
                self._context(said[name], len(turns) - 1, _who_answers(turns, responder))
                for name, turns in batch.items()
            ]
            for name, answers in zip(batch, self._answer(contexts, self.recipe.order), strict=True):
                replies[name] = self._reply(answers, transcripts[name])
        return replies

    def _inputs(self, turns: Sequence[Turn]) -> dict[int, set[str]]:
        """What the model takes from each turn that matters. A missing label needs the turns before it."""
        recipe, last = self.recipe, len(turns) - 1
        first = max(last - recipe.window, 0)
        missing = [at for at in range(last) if "sentiment" in recipe.history and not turns[at].sentiment]
        for at in reversed(missing):
            first = max(at - recipe.window, 0) if at >= first else first
        earlier = {at: {*recipe.history, *recipe.current * (at in missing)} for at in range(first, last)}
        return earlier | {last: set(recipe.current)}

    def _said(
        self, conversations: Mapping[str, Sequence[Turn]], named: bool
    ) -> tuple[dict[str, dict[int, EncodedTurn]], dict[str, dict[int, str]]]:
        """Each conversation's encoded turns by their place, and its transcripts by their number."""
        from paralin.dialogue.hearing import Wanted

        wanted = {}
        for name, turns in conversations.items():
            of = f" of dialogue {name}" * named
            if not turns:
                raise InputError(f"There is no turn{of} to answer.")
            for at, inputs in self._inputs(turns).items():
                wanted[name, at] = Wanted(f"Turn {at + 1}{of}", turns[at], inputs)
                if problem := self._lacks(turns, at, inputs):
                    raise InputError(f"{wanted[name, at].name} needs {problem}.")
        said: dict[str, dict[int, EncodedTurn]] = {name: {} for name in conversations}
        transcripts: dict[str, dict[int, str]] = {name: {} for name in conversations}
        for (name, at), (turn, text) in zip(wanted, self.hearing.encode(list(wanted.values())), strict=True):
            said[name][at] = turn
            if text:
                transcripts[name][at + 1] = text
        return said, transcripts

    def _lacks(self, turns: Sequence[Turn], at: int, inputs: set[str]) -> str | None:
        if self.recipe.speaker_marks and len(turns) > 1 and not turns[at].speaker:
            return "a `speaker`: this model reads who speaks"
        if "sentiment" in inputs and not turns[at].sentiment and "current_sentiment" not in self.recipe.order:
            return "a `sentiment`: this model reads it, and can't predict it"
        return None

    def _fill_in_labels(
        self, said: dict[str, dict[int, EncodedTurn]], conversations: Mapping[str, Sequence[Turn]]
    ) -> None:
        """Predict the missing labels in order, those at the same place of all conversations together."""
        order = self.recipe.order
        if "sentiment" not in self.recipe.history:
            return
        for at in range(max(map(len, conversations.values()))):
            names = [
                name for name, own in said.items() if {at, at + 1} <= own.keys() and own[at].sentiment is None
            ]
            if not names:
                continue
            contexts = [self._context(said[name], at, said[name][at + 1].speaker) for name in names]
            answers = self._answer(contexts, order[: order.index("current_sentiment") + 1])
            for name, found in zip(names, answers, strict=True):
                said[name][at] = replace(said[name][at], sentiment=int(np.argmax(found["current_sentiment"])))

    def _context(self, said: dict[int, EncodedTurn], place: int, responder: str | None) -> Context:
        history = [said[at] for at in range(max(place - self.recipe.window, 0), place)]
        return Context(history, said[place], responder)

    def _answer(self, contexts: Sequence[Context], wanted: Sequence[str]) -> list[dict[str, Any]]:
        from paralin.dialogue.networks import answer

        answers: list[dict[str, Any]] = [{} for _ in contexts]
        for tasks, network in self.networks.items():
            if asked := [task for task in tasks if task in wanted]:
                for known, more in zip(
                    answers, answer(network, contexts, asked, self.precision), strict=True
                ):
                    known |= more
        return answers

    def _reply(self, answers: dict[str, Any], transcripts: dict[int, str]) -> Reply:
        reply: dict[str, Any] = {"text": answers.get("response_text")}
        for slot in ("current", "response"):
            if chances := answers.get(f"{slot}_sentiment"):
                reply[f"{slot}_sentiment"] = self.recipe.labels[np.argmax(chances)]
                reply[f"{slot}_probabilities"] = dict(zip(self.recipe.labels, chances, strict=True))
        return Reply(**reply, transcripts=transcripts)


def _who_answers(turns: Sequence[Turn], named: str | None) -> str | None:
    """The named speaker as the turns spell that name, or else the last other speaker."""
    speakers = [turn.speaker for turn in reversed(turns)]
    if not named:
        return next((speaker for speaker in speakers if speaker != speakers[0]), None)
    alike = (speaker for speaker in speakers if _folded(speaker) == _folded(named))
    return named if named in speakers else next(alike, named)


def _folded(name: str | None) -> str:
    return unicodedata.normalize("NFC", name or "").strip().casefold()


def respond_to_file(
    model: Path, table: Path, responder: str | None = None, **options: Any
) -> dict[str, Reply]:
    """Answer the last turn of each dialogue in a table. The `options` are those of `Responder`."""
    conversations = read_conversations(table, read_description(model.expanduser())[0].labels)
    speakers = sorted({turn.speaker for turns in conversations.values() for turn in turns if turn.speaker})
    if responder and _folded(responder) not in (NEWCOMER, *map(_folded, speakers)):
        raise InputError(
            f"{table} has no speaker '{responder}'. Its speakers: {some(speakers) or 'none'}. "
            f"For someone who has yet to speak, give the responder as `{NEWCOMER}`."
        )
    loaded = Responder(model, **options)
    try:
        return loaded.respond_all(conversations, responder)
    except InputError as error:
        raise InputError(f"{table}: {error}") from error


def printed(replies: Mapping[str, Reply], as_json: bool) -> str:
    """A block of text, or a line of JSON, for each dialogue. Only several are named."""
    several = len(replies) > 1
    if as_json:
        rows = (({"dialogue": name} if several else {}) | reply.as_dict() for name, reply in replies.items())
        return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return "\n\n".join(f"dialogue: {name}\n" * several + str(reply) for name, reply in replies.items())
