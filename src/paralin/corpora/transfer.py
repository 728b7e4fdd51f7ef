"""Fetch one file over HTTP, carrying on where an earlier attempt broke off."""

from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

ATTEMPTS = 4
TIMEOUT_SECONDS = 60
BLOCK_BYTES = 2**16


def patient_session() -> requests.Session:
    """A session that waits and asks again while a server is busy."""
    retry = Retry(total=6, connect=2, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504))
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    # Byte ranges must count the file's own bytes.
    session.headers["Accept-Encoding"] = "identity"
    return session


def fetch(session: requests.Session, url: str, target: Path) -> bool:
    """Make `target` whole, or raise `requests.RequestException`. False means that there is no such file."""
    for _ in range(ATTEMPTS - 1):
        try:
            return _attempt(session, url, target)
        except requests.exceptions.ChunkedEncodingError:
            continue
    return _attempt(session, url, target)


def _attempt(session: requests.Session, url: str, target: Path) -> bool:
    if target.exists():
        return True
    target.parent.mkdir(parents=True, exist_ok=True)
    part, version = (target.with_name(f".{target.name}.{suffix}") for suffix in ("part", "version"))
    headers = {}
    if part.exists() and version.exists() and version.read_text():
        # If the file has changed since, the server sends all of it.
        headers = {"Range": f"bytes={part.stat().st_size}-", "If-Range": version.read_text()}
    with session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == requests.codes.not_found:
            return False
        if headers and response.status_code == requests.codes.range_not_satisfiable:
            part.unlink()
            return _attempt(session, url, target)
        response.raise_for_status()
        with part.open("ab" if response.status_code == requests.codes.partial_content else "wb") as file:
            version.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified") or "")
            file.writelines(response.iter_content(BLOCK_BYTES))
    part.replace(target)
    version.unlink()
    return True
