"""Captions as files. `snakemake --report` shows them, and they tell which exhibits paralin wrote."""

import re
from pathlib import Path

from paralin.report.catalogue import Exhibit


def write_caption(text: str, path: Path) -> None:
    """Snakemake reads it as Jinja and then as reStructuredText. A backslash keeps a sign plain in both."""
    path.write_text(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split())) + "\n", encoding="utf-8")


def remove_outdated(exhibits: list[Exhibit], captions: list[Path], *kinds: list[Path]) -> None:
    """Delete the exhibits that an earlier form of the study had, such as a dropped k's, and no other file."""
    current = {exhibit.name for exhibit in exhibits}
    for caption in captions[0].parent.glob(f"{exhibits[0].part}_*.rst"):
        if caption.stem not in current:
            for paths in (*kinds, captions):
                paths[0].with_stem(caption.stem).unlink(missing_ok=True)
