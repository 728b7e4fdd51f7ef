"""The job that writes report.html: one page that needs no other file and runs no script."""

import base64
import io
from pathlib import Path

import jinja2
from PIL import Image

from paralin.report import appendix
from paralin.report.captions import figure_caption
from paralin.report.catalogue import figures_of, tables_of
from paralin.report.dialogue_findings import dialogue_findings
from paralin.report.dialogue_results import DialogueResults
from paralin.report.excluded import read_exclusions
from paralin.report.manifest import read_manifest
from paralin.report.spectrograms import spectrograms
from paralin.report.summary import read_summary
from paralin.report.tables import build_table
from paralin.report.typesetting import lay_out
from paralin.report.vowel_findings import vowel_findings
from paralin.report.vowel_results import VowelResults

HERE = Path(__file__).parent
SCREEN_SCALE = 0.44
"""Shows a figure of a page's width about as wide as the text."""


def write_page(
    summary: Path,
    figures: list[Path],
    page: Path,
    excluded: Path | None = None,
    utterances: list[Path] | None = None,
    phones: list[Path] | None = None,
) -> None:
    """`summary` is a bundle and `figures` follow `figures_of`. The optional files are a run's own."""
    outline = read_manifest(summary).outline
    found = read_summary(summary, [*outline.parts, "study"])
    vowels = VowelResults(found) if outline.vowels else None
    findings = {"The vowel study": vowel_findings(vowels)} if vowels else {}
    if outline.dialogue:
        findings["The dialogue study"] = dialogue_findings(DialogueResults(found))
    aligned = zip(outline.corpora_of("vowels"), utterances or [], phones or [], strict=False)
    html = _template().render(
        outline=outline,
        vowels=vowels,
        findings=findings,
        figures=[
            {"exhibit": exhibit, "caption": figure_caption(found, exhibit), "png": path.read_bytes()}
            for exhibit, path in zip(figures_of(outline), figures, strict=True)
        ],
        tables=[{"exhibit": exhibit, "table": build_table(found, exhibit)} for exhibit in tables_of(outline)],
        corpora=appendix.corpora(found),
        exclusions=appendix.exclusions(found, read_exclusions(excluded) if excluded else None),
        alignment=appendix.alignment(found) if vowels else [],
        spectrograms=[
            drawn for files in aligned for drawn in spectrograms(*files, outline.only("vowels").notice)
        ],
        provenance=appendix.provenance(found),
        settings=found.settings,
        is_rebuilt=excluded is None,
        style=(HERE / "page.css").read_text(encoding="utf-8"),
    )
    page.write_text(html, encoding="utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "lay_out": lay_out,
        "width": _width,
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    return environment.from_string((HERE / "page.html").read_text(encoding="utf-8"))


def _width(png: bytes) -> int:
    return round(Image.open(io.BytesIO(png)).width * SCREEN_SCALE)
