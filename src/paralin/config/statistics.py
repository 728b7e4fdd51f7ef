"""The `vowels.statistics` section."""

from pydantic import PositiveFloat

from paralin.config.base import Section


class Statistics(Section):
    """How distances and their intervals are computed."""

    smoothing: PositiveFloat = 0.5
    """What Eq. 1 adds to every count."""
