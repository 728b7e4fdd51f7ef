"""The tables and figures that a study gets, and the names of their files."""

import math
from dataclasses import dataclass

from paralin.report.outline import Outline, VowelOutline

PAIRS_IN_A_FIGURE = 6


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure."""

    part: str
    kind: str
    title: str
    suffix: str = ""
    k: int | None = None
    pairs: range = range(0)
    """The places of the pairs of corpora that it shows, where one exhibit can't hold them all."""
    prefix: str = ""

    @property
    def name(self) -> str:
        return f"{self.part}_{self.prefix}{self.kind}{self.suffix}"


def tables_of(outline: Outline) -> list[Exhibit]:
    vowels = _vowel_tables(outline.vowels) if outline.vowels else []
    dialogue = [
        _numbered("dialogue", "Table", 1, "scores", "Scores"),
        _numbered("dialogue", "Table", 2, "data", "Data"),
        _numbered("dialogue", "Table", 3, "task_order", "Task orders"),
    ]
    return vowels + (dialogue if outline.dialogue else [])


def figures_of(outline: Outline) -> list[Exhibit]:
    vowels = _vowel_figures(outline.vowels) if outline.vowels else []
    dialogue = [
        Exhibit("dialogue", "intervals", "Scores with their intervals"),
        _numbered("dialogue", "Figure", 3, "window", "The context window"),
        Exhibit("dialogue", "learning_curves", "Learning curves"),
        Exhibit("dialogue", "confusion_current", "Confusion of the current sentiment"),
        Exhibit("dialogue", "confusion_response", "Confusion of the response sentiment"),
    ]
    return vowels + (dialogue if outline.dialogue else [])


def _numbered(part: str, word: str, number: int, kind: str, title: str, pairs: range = range(0)) -> Exhibit:
    """An exhibit that has its number in the paper."""
    return Exhibit(part, kind, f"{word} {number}. {title}", pairs=pairs, prefix=f"{word.lower()}{number}_")


def _vowel_tables(study: VowelOutline) -> list[Exhibit]:
    pairs = math.comb(len(study.corpora), 2)
    tables = [_numbered("vowels", "Table", 1, "sample", "The codebook's sample")]
    if pairs:
        tables.append(_numbered("vowels", "Table", 2, "kl", "The paper's distance"))
        tables += [
            _numbered(
                "vowels", "Table", 3 + pair, "consistency", "Consistency across ks", range(pair, pair + 1)
            )
            for pair in range(pairs if len(study.clusters) > 1 else 0)
        ]
        tables += [
            Exhibit("vowels", "held_out", "Held-out distance"),
            Exhibit("vowels", "cells", "The floor and the data behind each cell"),
            Exhibit("vowels", "anchors", "Anchors"),
            Exhibit("vowels", "support", "Which ks the data supports"),
        ]
    if pairs and (len(study.clusters) > 1 or len(study.analyses) > 1):
        tables.append(Exhibit("vowels", "stability", "Stability of the orders"))
    if pairs and len(study.analyses) > 1:
        tables.append(Exhibit("vowels", "comparisons", "Layers, encoders and seeds"))
    return [*tables, Exhibit("vowels", "phone_information", "What units say about phones")]


def _vowel_figures(study: VowelOutline) -> list[Exhibit]:
    figures = [
        exhibit
        for k in sorted(study.clusters)
        for exhibit in _paged(study, "held_out", f"Held-out distance at k = {k:,}", k)
    ]
    figures += _paged(study, "anchors", "Anchors")
    figures += _paged(study, "floor", "The paper's distance against its floor")
    figures += _paged(study, "same_vowel", "Each vowel against each other")
    if len(study.analyses) > 1:
        figures += _paged(study, "comparisons", "Layers, encoders and seeds")
    return [
        *figures,
        Exhibit("vowels", "controls", "Controls for each k"),
        _numbered("vowels", "Figure", 1, "languages", "Units of each language"),
        _numbered("vowels", "Figure", 2, "vowels", "Units of each vowel"),
        _numbered("vowels", "Figure", 3, "vowel_a", "Units of the vowel a in each corpus"),
        _numbered("vowels", "Figure", 4, "emotions", "Units of the vowel a in each emotion"),
    ]


def _paged(study: VowelOutline, kind: str, title: str, k: int | None = None) -> list[Exhibit]:
    """A figure with a panel for each pair, in as many pages as the pairs need."""
    pairs = range(math.comb(len(study.corpora), 2))
    pages = [pairs[first : first + PAIRS_IN_A_FIGURE] for first in pairs[::PAIRS_IN_A_FIGURE]]
    stem = f"_k{k}" if k else ""
    if len(pages) == 1:
        return [Exhibit("vowels", kind, title, stem, k, pairs)]
    return [
        Exhibit("vowels", kind, f"{title}, {number} of {len(pages)}", f"{stem}_page{number}", k, page)
        for number, page in enumerate(pages, start=1)
    ]
