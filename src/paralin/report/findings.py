"""A finding, and the words that findings share."""

from collections.abc import Iterable
from dataclasses import dataclass

from paralin.report.typesetting import number


@dataclass(frozen=True)
class Finding:
    claim: str
    evidence: str = ""
    is_caveat: bool = False


def listing(items: Iterable[object], last: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def with_interval(value: float, low: float | None, high: float | None, style: str) -> str:
    if low is None or high is None:
        return number(value, style)
    return f"{number(value, style)} (95% interval {number(low, style)} to {number(high, style)})"
