"""The job that joins the summaries and the study's provenance into the bundle."""

import json
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import polars as pl

from paralin.report.excluded import CAUSE, read_exclusions
from paralin.report.outline import Outline
from paralin.report.summary import Summary, read_summary, rows_of, write_summary

PACKAGES = (
    "paralin",
    "snakemake",
    "torch",
    "transformers",
    "scikit-learn",
    "numpy",
    "scipy",
    "polars",
    "sacrebleu",
)
COST = {"stage": pl.String, "seconds": pl.Float64, "threads": pl.Int64, "peak_mb": pl.Int64}
OWN_LOGS = "report"


def write_bundle(
    outline: Outline,
    settings: str,
    summaries: list[Path],
    corpora: list[Path],
    excluded: Path,
    logs: Path,
    bundle: Path,
) -> None:
    """`summaries` follow the outline's parts, and `corpora`, the scans' records, follow its corpora."""
    parts = {
        part: read_summary(path, [part]).parts[part]
        for part, path in zip(outline.parts, summaries, strict=True)
    }
    exclusions = read_exclusions(excluded)
    versions = {"python": platform.python_version(), **{name: metadata.version(name) for name in PACKAGES}}
    parts["study"] = {
        "corpora": rows_of("study", "corpora", _corpora(outline, corpora, exclusions)),
        "exclusions": exclusions.group_by("corpus", "stage", CAUSE, maintain_order=True).len("utterances"),
        "versions": rows_of(
            "study", "versions", ({"package": name, "version": version} for name, version in versions.items())
        ),
        "costs": _costs(logs),
    }
    write_summary(Summary(outline, parts, settings), bundle)


def _corpora(outline: Outline, records: list[Path], exclusions: pl.DataFrame) -> Iterator[dict[str, Any]]:
    for name, path in zip(outline.corpora, records, strict=True):
        record = json.loads(path.read_bytes())
        excluded = exclusions.filter(corpus=name)["utterance"].n_unique()
        yield record | {"corpus": name, "excluded": excluded, "notes": " ".join(record["notes"]) or None}


def _costs(logs: Path) -> pl.DataFrame:
    """Each stage's finished jobs, but for the report's own. The stages are in the order of time."""
    paths = [path for path in logs.glob("**/*.json") if path.relative_to(logs).parts[0] != OWN_LOGS]
    costs = pl.DataFrame(
        [cost for path in sorted(paths, key=lambda path: path.stat().st_mtime) for cost in _cost(path)], COST
    )
    return (
        costs.drop_nulls()
        .group_by("stage", maintain_order=True)
        .agg(
            pl.len().alias("jobs"),
            pl.max("peak_mb"),
            pl.sum("seconds").round(1),
            core_seconds=(pl.col("seconds") * pl.col("threads")).sum().round(1),
        )
    )


def _cost(path: Path) -> list[dict[str, Any]]:
    """Nothing, where a kill cut the file short."""
    try:
        return [json.loads(path.read_bytes())]
    except ValueError:
        return []
