"""Heat maps of the held-out distance."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from paralin.frames import VOWELS
from paralin.report import canvas
from paralin.report.catalogue import Exhibit
from paralin.report.typesetting import number
from paralin.report.vowel_results import VowelResults

SHADES = ListedColormap(colormaps["YlGnBu"](np.linspace(0.12, 0.95, 256)))
NO_DIFFERENCE: dict[str, Any] = {"facecolor": "#eceef1", "edgecolor": "none"}
TOO_LITTLE: dict[str, Any] = {"facecolor": "white", "edgecolor": "#b9bec7", "hatch": "/////", "linewidth": 0}
GAP = 0.16
"""Sets the pooled row and column apart, in cells."""
CELL_INCHES = 0.445


def held_out(results: VowelResults, exhibit: Exhibit) -> Figure:
    pairs = results.pairs_of(exhibit)
    cells = results.rows("distances", k=exhibit.k)
    scale = _scale(cells["held_out"].to_list())
    beside = max(1, 15 // len(results.emotions))
    figure, axes = canvas.panels(len(pairs), beside, 2.75, extra=0.75, sharey=True)
    figure.set_figwidth(max(figure.get_figwidth(), CELL_INCHES * len(results.emotions) + 0.5))
    columns, rows = _places(results.emotions), _places(results.vowels)
    for ax, pair in zip(axes, pairs, strict=True):
        _frame(ax, columns, rows, results.pair_label(pair))
        for cell in results.rows("distances", pair, k=exhibit.k).iter_rows(named=True):
            _distance(ax, columns[cell["emotion"]], rows[cell["vowel"]], cell, scale)
    _key(figure, scale, set(cells["status"]))
    title = f"Held-out distance between corpora, for each vowel and emotion ({results.encoder_label()}, k = {exhibit.k:,})"
    figure.suptitle(
        "\n".join(filter(None, [title, results.k_verdict(exhibit.k or 0)])), fontsize=8, wrap=True
    )
    return figure


def same_vowel(results: VowelResults, exhibit: Exhibit) -> Figure:
    pairs = results.pairs_of(exhibit)
    k = results.findings_k
    scale = _scale(results.rows("vowel_pairs", k=k)["held_out"].to_list())
    figure, axes = canvas.panels(len(pairs), 3, 2.2, extra=0.1)
    places = {vowel: float(place) for place, vowel in enumerate(VOWELS)}
    for ax, pair in zip(axes, pairs, strict=True):
        _frame(ax, places, places, "")
        ax.set_ylabel(results.label(pair[0]))
        ax.set_xlabel(results.label(pair[1]))
        ax.xaxis.set_label_position("top")
        cells = results.rows("vowel_pairs", pair, k=k).drop_nulls("held_out")
        for a, b, value in cells.select("vowel_a", "vowel_b", "held_out").rows():
            if a in places and b in places:
                _box(
                    ax,
                    places[b],
                    places[a],
                    facecolor=scale.to_rgba(value),
                    edgecolor=canvas.INK if a == b else "none",
                )
                _write(
                    ax,
                    places[b],
                    places[a],
                    number(value, ".2f"),
                    color=_ink(value, scale),
                    size=6.5,
                    weight="bold" if a == b else "normal",
                )
        if cells.is_empty():
            canvas.say_empty(ax, "too little data")
    figure.colorbar(
        scale, ax=axes, shrink=0.7, aspect=25, pad=0.02, label="Held-out distance"
    ).outline.set_visible(False)
    return figure


def _scale(values: list[float | None]) -> ScalarMappable:
    return ScalarMappable(Normalize(0, max([0.01, *filter(None, values)]), clip=True), SHADES)


def _ink(value: float, scale: ScalarMappable) -> str:
    return "white" if scale.norm(value) > 0.52 else canvas.INK


def _places(labels: list[str]) -> dict[str, float]:
    return {label: place + GAP * (place == len(labels) - 1) for place, label in enumerate(labels)}


def _frame(ax: Axes, columns: dict[str, float], rows: dict[str, float], title: str) -> None:
    ax.set_xlim(-0.5, max(columns.values()) + 0.5)
    ax.set_ylim(max(rows.values()) + 0.5, -0.5)
    ax.xaxis.tick_top()
    longest = max(map(len, columns))
    slanted: dict[str, Any] = {"rotation": 35, "ha": "left", "rotation_mode": "anchor"} if longest > 9 else {}
    ax.set_xticks(list(columns.values()), list(columns), fontsize=6.3 if longest > 3 else 9, **slanted)
    ax.set_yticks(list(rows.values()), list(rows), fontsize=9)
    ax.tick_params(length=0, pad=3)
    ax.spines[:].set_visible(False)
    ax.set_title(title, weight="bold", fontsize=min(8, 270 / max(len(title), 1)), pad=6)


def _box(ax: Axes, x: float, y: float, **style: Any) -> None:
    ax.add_artist(Rectangle((x - 0.48, y - 0.475), 0.96, 0.95, in_layout=False, **style))


def _write(ax: Axes, x: float, y: float, text: str, **style: Any) -> None:
    ax.text(x, y, text, ha="center", va="center_baseline", in_layout=False, **style)


def _distance(ax: Axes, x: float, y: float, cell: dict[str, Any], scale: ScalarMappable) -> None:
    value, low, high = cell["held_out"], cell["held_out_low"], cell["held_out_high"]
    if value is None or low is None or high is None:
        if cell["status"] != "absent":
            _box(ax, x, y, **TOO_LITTLE)
        return
    differs = bool(cell["different"])
    _box(ax, x, y, **({"facecolor": scale.to_rgba(value), "edgecolor": "none"} if differs else NO_DIFFERENCE))
    ink = _ink(value, scale) if differs else "#565d68"
    _write(ax, x, y - 0.16, number(value, ".2f"), color=ink, size=8, weight="bold" if differs else "normal")
    interval = f"{number(low, '.2f')}, {number(high, '.2f')}"
    _write(ax, x, y + 0.23, interval, color=ink, size=min(5.2, 53 / len(interval)))


def _key(figure: Figure, scale: ScalarMappable, statuses: set[str]) -> None:
    """The colour bar and the kinds of cell, in one line under the panels."""
    height = figure.get_figheight()
    figure.set_layout_engine("constrained", rect=(0, 0.5 / height, 1, 1 - 0.5 / height), wspace=0.03)
    bar = figure.colorbar(
        scale, cax=figure.add_axes((0.06, 0.2 / height, 0.36, 0.09 / height)), orientation="horizontal"
    )
    bar.outline.set_visible(False)
    bar.ax.tick_params(length=2, labelsize=6.5, pad=1.5)
    bar.ax.set_title("Differs: the 95% interval (small print) is above 0", fontsize=6.5, pad=3, loc="left")
    kinds = [Patch(label="No difference shown", **NO_DIFFERENCE)]
    if "too_little_data" in statuses:
        kinds.append(Patch(label="Too little data", **TOO_LITTLE))
    if "absent" in statuses:
        kinds.append(Patch(label="Blank: no frames", facecolor="white", edgecolor=canvas.PALE, linewidth=0.5))
    figure.legend(
        handles=kinds,
        loc="center right",
        bbox_to_anchor=(1, 0.25 / height),
        fontsize=6.5,
        ncols=3 if figure.get_figwidth() >= canvas.PAGE_WIDTH else 1,
        handlelength=1.5,
        handleheight=1.2,
        columnspacing=1.2,
        handletextpad=0.5,
    )
