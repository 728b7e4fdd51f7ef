"""Train, dev and test sets of whole dialogues that, where the corpus allows it, share no speaker."""

import random
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from paralin.errors import InputError

if TYPE_CHECKING:
    from paralin.config.splits import Splits

SPLITS = ("train", "dev", "test")
# A corpus allows no split by speaker when training would keep less than this of what it has otherwise.
LEAST_KEPT = 0.5
CANDIDATES = 200

Speakers = Mapping[str, Set[str]]


@dataclass(frozen=True)
class Division:
    """The set of each dialogue that is kept, and how the sets were chosen."""

    sets: dict[str, str]
    method: str
    reason: str
    """Why the other dialogues are left out."""
    drawn: tuple[str, ...]
    """The sets that were drawn here and are not the corpus's."""


def divide(speakers: Speakers, given: Mapping[str, str], settings: "Splits") -> Division:
    """Divide dialogues, which come with their known speakers and, if the corpus has a split, their sets."""
    own = bool(given) and settings.by in ("auto", "corpus")
    if settings.by == "corpus" and not given:
        raise InputError("`splits.by` is `corpus`, but the corpus has no `split` column. Use `by: auto`.")
    sets = (
        {name: given[name] for name in speakers if name in given} if own else dict.fromkeys(speakers, "train")
    )
    missing = tuple(split for split in SPLITS[:0:-1] if split not in sets.values())
    pool = sorted(name for name, split in sets.items() if split == "train")
    size = max(round(settings.share * len(sets)), 1)
    if len(pool) <= size * len(missing):
        raise InputError(
            f"Train, dev and test sets need more usable dialogues or speakers: the corpus has {len(sets)}, "
            f"{len(pool)} of them for training."
        )
    random.Random(settings.seed).shuffle(pool)
    drawn, method = _draw(pool, speakers, missing, size, settings.by)
    kept = {name: split for name, split in sets.items() if split != "train"} | drawn
    reason = (
        "it has no split, or shares a speaker with another set"
        if own
        else "its speakers are in different sets"
    )
    return Division(kept, "corpus" if own else method, reason, missing)


def _draw(
    pool: list[str], speakers: Speakers, splits: tuple[str, ...], size: int, by: str
) -> tuple[dict[str, str], str]:
    if by != "dialogue":
        sets = _by_speaker(pool, speakers, splits, size)
        counts = [list(sets.values()).count(split) for split in ("train", *splits)]
        enough = 1 if by == "speaker" else LEAST_KEPT * (len(pool) - size * len(splits))
        if counts[0] >= enough and all(counts) and any(speakers.values()):
            return sets, "speaker"
        if by == "speaker":
            raise InputError(
                "The corpus has no train, dev and test sets that share no speaker: its speakers are unknown, "
                "or the same ones take part everywhere. Use `splits: {by: dialogue}`."
            )
    held_out = {name: splits[place // size] for place, name in enumerate(pool[: size * len(splits)])}
    return dict.fromkeys(pool, "train") | held_out, "dialogue"


def _by_speaker(pool: list[str], speakers: Speakers, splits: tuple[str, ...], size: int) -> dict[str, str]:
    sets: dict[str, str] = {}
    for split in splits:
        inside, pool = _hold_out(pool, speakers, size)
        sets |= dict.fromkeys(inside, split)
    return sets | dict.fromkeys(pool, "train")


def _hold_out(pool: list[str], speakers: Speakers, size: int) -> tuple[set[str], list[str]]:
    """Choose speakers until `size` dialogues are among them alone. Returns these, and those untouched.

    Each step takes the speakers of the dialogue that costs the fewest other dialogues for each one gained.
    """
    # A dialogue with no known speaker stands for its own.
    cast = {name: speakers[name] or {f"\0{name}"} for name in pool}
    dialogues_of = defaultdict(set)
    for name in pool:
        for speaker in cast[name]:
            dialogues_of[speaker].add(name)
    chosen: set[str] = set()
    inside: set[str] = set()
    untouched = dict.fromkeys(pool)
    crossing: dict[str, None] = {}

    def effect(name: str) -> tuple[set[str], set[str]]:
        reached = set().union(*(dialogues_of[speaker] for speaker in cast[name] - chosen))
        return reached, {other for other in reached if cast[other] - cast[name] <= chosen}

    def cost(name: str) -> float:
        reached, gained = effect(name)
        return sum(other in untouched for other in reached) / min(
            len(gained), max(size - len(inside), size / 2)
        )

    while len(inside) < size and (untouched or crossing):
        best = min([*islice(reversed(crossing), CANDIDATES), *islice(untouched, CANDIDATES)], key=cost)
        reached, gained = effect(best)
        chosen |= cast[best]
        inside |= gained
        for name in sorted(reached):
            untouched.pop(name, None)
            crossing[name] = None
            if name in gained:
                del crossing[name]
    return inside, list(untouched)
