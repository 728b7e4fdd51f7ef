"""Why jobs failed, for the end of a run's output. Snakemake itself says only which did."""

from pathlib import Path


def note_failure(log: Path, cause: str) -> None:
    """Leave the cause beside the job's log."""
    log.with_suffix(".failed").write_text(cause, encoding="utf-8")


def clear_failure(log: Path) -> None:
    """Forget an earlier attempt's failure."""
    log.with_suffix(".failed").unlink(missing_ok=True)


def take_failures(logs: Path) -> str:
    """Each distinct cause once, with the log of a job that it ended. The notes are then gone."""
    causes: dict[str, Path] = {}
    for note in sorted(logs.rglob("*.failed")):
        causes.setdefault(note.read_text(encoding="utf-8"), note.with_suffix(".log"))
        note.unlink()
    return "".join(f"\nparalin: {cause}\nLog: {log}\n" for cause, log in causes.items())
