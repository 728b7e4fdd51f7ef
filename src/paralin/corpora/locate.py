"""From the audio paths in a manifest, as typed on any system, to the files."""

import os
import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import takewhile
from pathlib import Path

FROM_WINDOWS = re.compile(r"\s*(?:[A-Za-z]:[\\/]|\\\\)")


def locate(cells: list[str], folder: Path, encoding: str | None = None) -> list[str | None]:
    """The absolute path for each cell, relative to `folder`; `None` for an empty cell.

    A name is taken as it stands if that file exists. Otherwise backslashes part folders, and a name may
    differ from the one file that fits in letter case, surrounding spaces and the form of its accents.
    """
    finder = _Finder(str(folder), encoding or "utf-8")
    drive = finder.drive_prefix([cell for cell in cells if FROM_WINDOWS.match(cell)])
    found = {cell: finder.find(cell, drive) if cell.strip() else None for cell in set(cells)}
    return [found[cell] for cell in cells]


def _parts(cell: str) -> list[str]:
    return re.split(r"[\\/]+", cell.strip())


class _Finder:
    def __init__(self, folder: str, encoding: str) -> None:
        self.folder = folder
        self.encoding = encoding
        self.listing = cache(self._listing)
        self.alike = cache(self._alike)

    def find(self, cell: str, drive: int = 0) -> str:
        head, slash, name = cell.rpartition("/")
        folder, names = self.listing(head + slash)
        if name in names:
            return f"{folder}/{name}"
        parts = _parts(cell)[drive if FROM_WINDOWS.match(cell) else 0 :]
        start = {"": "/", "~": f"{Path.home()}/"}.get(parts[0])
        path = start or ""
        for part in parts[1:] if start else parts:
            fits = [part] if part in self.listing(path)[1] else self.alike(path).get(self._loose(part), [])
            folder, name = self.listing(path)[0], fits[0] if len(fits) == 1 else part
            path += f"{name}/"
        return f"{folder}/{name}"

    def drive_prefix(self, cells: list[str]) -> int:
        """How many leading parts of `C:\\data\\...` stand for the manifest's folder, in all rows alike."""
        levels = zip(*{tuple(_parts(cell.lower())[:-1]) for cell in cells}, strict=False)
        shared = list(takewhile(lambda names: len(set(names)) == 1, levels))
        tried = cells[:: len(cells) // 20 + 1]
        for count in range(1, len(shared) + 1):
            if any(os.path.lexists(self.find(cell, count)) for cell in tried):
                return count
        return 0

    def _listing(self, head: str) -> tuple[str, set[str]]:
        path = Path(self.folder, head)
        try:
            # `..` after a link leads to the parent of its target.
            path = path.resolve() if ".." in path.parts else path
            return str(path).rstrip("/"), set(os.listdir(path))  # noqa: PTH208 - only the names are wanted
        except (OSError, ValueError):
            return str(path), set()

    def _alike(self, head: str) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.listing(head)[1]:
            names[self._loose(name)].append(name)
        return names

    def _loose(self, name: str) -> str:
        if re.search("[\udc80-\udcff]", name):
            # A name that is not UTF-8 on disk comes from the system that wrote the manifest.
            name = os.fsencode(name).decode(self.encoding, "surrogateescape")
        return unicodedata.normalize("NFC", name.strip()).casefold()
