"""What each of the three methods hands on: a table with one row for each clip or tier."""

import polars as pl

PHONES = pl.List(pl.Struct({"start": pl.Float64, "end": pl.Float64, "phone": pl.String, "word": pl.String}))
"""The column `phones`. It is null where the column `reason` says why there are none."""
