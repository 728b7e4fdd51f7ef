"""Which turns of a corpus are used, in which order, and in which set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from paralin.config.splits import Splits
from paralin.dialogue.examples import normalise
from paralin.dialogue.recipe import SENTIMENTS
from paralin.errors import InputError, some
from paralin.training.copies import with_copies_marked
from paralin.training.splits import SPLITS, Division, divide

TURN_COLUMNS = (
    *("utterance", "dialogue", "speaker", "text", "sentiment"),
    *("audio", "start", "channel", "duration", "clip"),
)
Responder = Literal["anyone", "other_speaker"]

IS_USED = pl.col("reason").is_null()
HAS_EXAMPLE = pl.col("answered").any().over("dialogue")


@dataclass(frozen=True)
class Selection:
    """A corpus as the dialogue study divides it."""

    turns: pl.DataFrame
    """In order. A turn is `answered` if the next row is its response, and has `earlier` turns before it."""
    left_out: pl.DataFrame
    """The other utterances, with a `reason`."""
    division: Division
    sets: pl.DataFrame
    """The `split` of each `utterance` that anything may learn from or be scored on, labelled or not."""


def select_turns(
    utterances: pl.DataFrame,
    splits: Splits,
    responder: Responder,
    labels: Sequence[str] = SENTIMENTS,
    unheard: Collection[str] = (),
) -> Selection:
    """The `unheard` utterances, which gave no features, are passed over, but they move no dialogue's set."""
    table = _screened(utterances, responder, labels)
    division = _divide(_paired(table.filter(IS_USED), responder).filter(HAS_EXAMPLE), splits)
    split = pl.col("dialogue").replace_strict(division.sets, default=None, return_dtype=pl.String)
    table = with_copies_marked(table.with_columns(split=split))
    sets = table.filter(pl.col("copy").is_null()).drop_nulls("split").select("utterance", "split")

    table = table.filter(~pl.col("utterance").is_in(list(unheard)))
    is_copy = pl.col("copy").is_not_null()
    turns = _paired(table.filter(IS_USED), responder).with_columns(
        reason=pl.when(~HAS_EXAMPLE)
        .then(pl.lit("no turn of its dialogue has a response"))
        .when(pl.col("split").is_null())
        .then(pl.lit(f"its dialogue is left out: {division.reason}"))
        .otherwise("copy"),
        # The turn after a copy is no answer to the turn before it.
        answered=pl.col("answered") & ~is_copy.shift(-1, fill_value=False),
    )
    kept = turns.filter(IS_USED).with_columns(earlier=pl.int_range(pl.len()).over("dialogue"))
    if empty := [name for name in SPLITS if name not in kept.filter("answered")["split"]]:
        raise InputError(
            f"Its {empty[0]} set has no example left once the audio that failed, or that is in an earlier "
            "set too, is left out. Give each set recordings of its own."
        )
    left_out = pl.concat([table.filter(~IS_USED), turns.filter(~IS_USED)], how="diagonal")
    return Selection(
        kept.select(*TURN_COLUMNS, "split", "earlier", "answered"), left_out, division, sets.sort("utterance")
    )


def _screened(utterances: pl.DataFrame, responder: Responder, labels: Sequence[str]) -> pl.DataFrame:
    """With the normalised `text`, the label as `sentiment`, and a `reason` for what can't be a turn."""
    column = _label_column(utterances, labels)
    for name in ("dialogue", column, "text"):
        if utterances[name].is_null().all():
            remedy = "Add that column" + ", or set the corpus's `transcribe: true`" * (name == "text")
            raise InputError(f"No utterance has a `{name}`, which the dialogue study needs. {remedy}.")
    if responder == "other_speaker" and utterances["speaker"].is_null().all():
        raise InputError("`responder: other_speaker` needs a `speaker` column.")
    texts = pl.Series([normalise(text or "") for text in utterances["text"]], dtype=pl.String)
    return utterances.with_columns(text=texts, sentiment=column).with_columns(
        reason=pl.when(pl.col("dialogue").is_null())
        .then(pl.lit("it belongs to no dialogue"))
        .when(pl.col("sentiment").is_null())
        .then(pl.lit(f"it has no {column} label"))
        .when(~pl.col("sentiment").is_in(list(labels)))
        .then(pl.lit(f"its {column} is none of the study's"))
        .when(pl.col("text") == "")
        .then(pl.lit("it has no words"))
    )


def _label_column(utterances: pl.DataFrame, labels: Sequence[str]) -> str:
    if tuple(labels) == SENTIMENTS:
        return "sentiment"
    emotions = utterances["emotion"].drop_nulls().unique().sort()
    absent = [label for label in labels if label not in emotions]
    if absent and set(labels) <= set(SENTIMENTS):
        return "sentiment"
    if emotions.is_empty():
        raise InputError(
            "No utterance has an `emotion`. Add that column, or leave out `dialogue.emotions` to predict "
            "sentiments."
        )
    if absent:
        raise InputError(
            f"No utterance has the emotion {some(absent)}. Choose `dialogue.emotions` among those of its "
            f"`emotion` column: {some(emotions, 12)}."
        )
    return "emotion"


def _paired(turns: pl.DataFrame, responder: Responder) -> pl.DataFrame:
    answered = pl.col("dialogue") == pl.col("dialogue").shift(-1)
    if responder == "other_speaker":
        answered &= pl.col("speaker") != pl.col("speaker").shift(-1)
    return turns.sort("dialogue", "turn", maintain_order=True).with_columns(
        answered=answered.fill_null(False)
    )


def _divide(turns: pl.DataFrame, splits: Splits) -> Division:
    dialogues = (
        turns.group_by("dialogue").agg(pl.col("speaker", "split").drop_nulls().unique()).sort("dialogue")
    )
    cut = dialogues.filter(pl.col("split").list.len() > 1)["dialogue"]
    if len(cut) and splits.by in ("auto", "corpus"):
        raise InputError(
            f"Its `split` cuts through the dialogues {some(cut)}, so training would see test turns. "
            "Give each dialogue one split, or have a split drawn with `splits: {by: speaker}`."
        )
    speakers = {name: set(cast) for name, cast, _ in dialogues.rows()}
    return divide(speakers, {name: sets[0] for name, _, sets in dialogues.rows() if sets}, splits)
