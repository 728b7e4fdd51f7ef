"""Find given TextGrids, and notice when one of them or a model is replaced, even by an older file."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from paralin.corpora.stamps import file_state

SUFFIX = ".textgrid"


def textgrids_in(folder: Path) -> Iterator[str]:
    """The TextGrids in a folder and below it, without the companions that macOS puts in archives."""
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if os.path.realpath(f"{parent}/{name}") not in seen)
        for name in sorted(files):
            if name.lower().endswith(SUFFIX) and not name.startswith("._"):
                yield f"{parent}/{name}"


def files_stamp(paths: Iterable[str]) -> str:
    """Changes with the files' names, sizes and times."""
    return hashlib.sha256(ascii([(path, file_state(path)) for path in paths]).encode()).hexdigest()[:16]


@cache
def textgrid_stamp(folder: Path) -> str:
    """The stamp of a folder's TextGrids, taken once a run."""
    return files_stamp(textgrids_in(folder))
