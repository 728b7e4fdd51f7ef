"""Faults in what a user gave. They are shown as one message, with no traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """The message names the file, row or key, and says what to do."""


def some(items: Iterable[object], most: int = 10) -> str:
    """List the first few items for a message, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
