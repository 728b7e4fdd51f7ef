"""Whether the data supports a k."""

import polars as pl

from paralin.vowels.tables import ABSENT, OK, Row

LEAST = {"cells_ok": 0.5, "same_vowel_nearer": 0.75, "tau_seeds_matched": 0.5}
"""Each is halfway between no evidence and the most there can be."""

FINDINGS = {
    "cells_ok": "{:.0%} of the cells have enough data",
    "same_vowel_nearer": "the same vowel is nearer than another in {:.0%} of comparisons",
    "tau_seeds_matched": "two k-means seeds order the vowels with a tau of {:.2f}",
}


def judge_k(cells: pl.DataFrame, controls: pl.DataFrame) -> Row:
    """A row of `support.csv`, from one k's rows of `distances.csv` and `controls.csv`."""
    controls = controls.filter(pl.col("ranked").ne_missing("emotions"))
    evidence = {
        name: _mean(controls.filter(control=name)["value"])
        for name in ("same_vowel_nearer", "tau_seeds_matched", "phone_purity", "pnmi")
    }
    evidence["cells_ok"] = _mean(cells.filter(pl.col("status") != ABSENT)["status"] == OK)
    evidence["cells_different"] = _mean(cells["different"])
    supported, reason = (
        _verdict(evidence) if cells.height else (None, "One corpus has nothing to be compared with.")
    )
    return evidence | {"supported": supported, "reason": reason}


def _verdict(evidence: dict[str, float | None]) -> tuple[bool | None, str]:
    known = {name: value for name in LEAST if (value := evidence[name]) is not None}
    findings = {name: FINDINGS[name].format(value) for name, value in known.items()}
    if failed := [findings[name] for name, value in known.items() if value < LEAST[name]]:
        return False, f"Not supported: {'; '.join(failed)}."
    if len(known) < len(LEAST):
        return (
            None,
            "Not judged: that takes `seed_control`, and three vowels with enough data in both corpora.",
        )
    return True, f"Supported: {'; '.join(findings.values())}."


def _mean(values: pl.Series) -> float | None:
    known = values.drop_nulls().to_list()
    return sum(known) / len(known) if known else None
