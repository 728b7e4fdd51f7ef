"""The job that draws one study's figures, as PDF and PNG."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from paralin.report import canvas, control_figures, dialogue_figures, heat_maps, unit_figures
from paralin.report.caption_files import remove_outdated, write_caption
from paralin.report.captions import figure_caption
from paralin.report.catalogue import Exhibit, figures_of
from paralin.report.dialogue_results import DialogueResults
from paralin.report.summary import Summary, read_summary
from paralin.report.vowel_results import VowelResults

PAINTERS: dict[str, Callable[[Any, Exhibit], Figure]] = {
    "held_out": heat_maps.held_out,
    "same_vowel": heat_maps.same_vowel,
    "anchors": control_figures.anchors,
    "floor": control_figures.floor,
    "comparisons": control_figures.comparisons,
    "controls": control_figures.controls,
    "languages": unit_figures.languages,
    "vowels": unit_figures.vowels,
    "vowel_a": unit_figures.vowel_a,
    "emotions": unit_figures.emotions,
    "intervals": dialogue_figures.intervals,
    "window": dialogue_figures.window,
    "learning_curves": dialogue_figures.learning_curves,
    "confusion_current": dialogue_figures.confusion_current,
    "confusion_response": dialogue_figures.confusion_response,
}


def draw_figure(summary: Summary, exhibit: Exhibit, pdf: Path, png: Path) -> None:
    results = VowelResults(summary) if exhibit.part == "vowels" else DialogueResults(summary)
    languages = [corpus.language or "" for corpus in results.outline.corpora.values()]
    users_words = (
        [*results.emotions, *results.tables["analyses"]["model"]] if isinstance(results, VowelResults) else []
    )
    with canvas.house_style([*languages, *users_words]):
        canvas.save(PAINTERS[exhibit.kind](results, exhibit), results.outline.notice, pdf, png)


def draw_figures(summary: Path, part: str, pdf: list[Path], png: list[Path], captions: list[Path]) -> None:
    """The lists of files are in the order of `figures_of`."""
    found = read_summary(summary, [part])
    exhibits = figures_of(found.outline.only(part))
    remove_outdated(exhibits, captions, pdf, png)
    for exhibit, *paths in zip(exhibits, pdf, png, captions, strict=True):
        draw_figure(found, exhibit, paths[0], paths[1])
        write_caption(figure_caption(found, exhibit), paths[2])
