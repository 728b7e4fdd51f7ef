"""Whether two sets of distances put the vowels, and the emotions, in the same order."""

from collections.abc import Iterator

import polars as pl

from paralin.vowels.measures import kendall_tau
from paralin.vowels.pairs import pairs_of
from paralin.vowels.tables import Row, table

RANKINGS = {"vowels": ("emotion", "among_vowels"), "emotions": ("vowel", "among_emotions")}
"""For what is ranked: the column that stays fixed, and the distance at matched sizes."""


def agreement(first: pl.DataFrame, second: pl.DataFrame) -> Iterator[Row]:
    """Kendall tau between two tables of distances that hold one k each, for each pair, emotion and vowel."""
    both = first.join(second, on=["corpus_a", "corpus_b", "vowel", "emotion"], maintain_order="left")
    for (a, b), pair in both.group_by("corpus_a", "corpus_b", maintain_order=True):
        for ranked, (fixed, matched) in RANKINGS.items():
            for (within,), cells in pair.group_by(fixed, maintain_order=True):
                tau, tau_matched = (
                    kendall_tau(cells[column].to_list(), cells[f"{column}_right"].to_list())
                    for column in ("kl", matched)
                )
                keys = {"corpus_a": a, "corpus_b": b, "ranked": ranked, "within": within}
                yield keys | {"tau": tau, "tau_matched": tau_matched}


def between_ks(distances: pl.DataFrame) -> pl.DataFrame:
    """The table `consistency.csv`: the paper's Tables 3 to 5."""
    rows = [
        row | {"k_a": k_a, "k_b": k_b}
        for k_a, k_b in pairs_of(distances["k"].unique().sort().to_list())
        for row in agreement(distances.filter(k=k_a), distances.filter(k=k_b))
    ]
    return table("consistency.csv", rows)
