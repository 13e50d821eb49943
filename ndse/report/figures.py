"""Matplotlib figures as inline SVG, in one style and with the same bytes every time."""

import functools
import io
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure

from ndse.report.text import printable

Arguments = ParamSpec("Arguments")

INK, MUTED, FAINT, GRID, ACCENT, WARM = "#1c2430", "#5d6877", "#b9c1cc", "#e9ecf1", "#1f6fb2", "#d9640f"
# The first eight stay apart under the common kinds of colour blindness.
PALETTE = (
    *(ACCENT, WARM, "#009e73", "#cc79a7", "#56b4e9", "#e6b400", "#5b3a9b", "#4d4d4d", "#a6ce39", "#b2182b"),
    *("#8c564b", "#17becf", "#f7a8b8", "#1b5e20", "#b39ddb", "#ffbb78", "#0d2a66", "#8a8a1e", "#98dfc0", "#e0218a"),
)
WIDE, HALF = 9.6, 4.6
"""Widths in inches at which a figure's text has the page's size, alone or in a row of two."""

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": FAINT,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# Matplotlib's settings belong to the whole process, so one figure borrows them at a time.
_settings = threading.RLock()


def chart(draw: Callable[Concatenate[Figure, Arguments], str]) -> Callable[Arguments, Markup]:
    """Make a function that gives SVG out of one that draws on a new figure and returns its alternative text.

    The caller's own matplotlib settings neither reach the figure nor change.
    """

    @functools.wraps(draw)
    def as_svg(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Markup:
        style = {**_STYLE, "svg.hashsalt": draw.__name__}
        with _settings, matplotlib.style.context(["default", style]), warnings.catch_warnings():
            # The browser draws the text, in fonts that have more glyphs than matplotlib's.
            warnings.filterwarnings("ignore", message="Glyph|Matplotlib currently does not support")
            figure, file = Figure(), io.StringIO()
            description = draw(figure, *arguments, **keywords)
            figure.savefig(file, format="svg", metadata=_NO_METADATA, transparent=True)
        return _inline(file.getvalue(), description)

    return as_svg


def as_file(figure: Markup) -> bytes:
    """A chart as an SVG file, at the size in points that it was drawn for."""
    box = re.match(r'<svg viewBox="0 0 (\S+) (\S+)"', figure)
    assert box is not None
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {spaces} width="{box[1]}pt" height="{box[2]}pt"{str(figure).removeprefix("<svg")}\n'.encode()


def set_frame(
    figure: Figure,
    width: float,
    height: float,
    *,
    left: float = 0.65,
    right: float = 0.15,
    bottom: float = 0.5,
    top: float = 0.3,
) -> None:
    """Set a figure's size and margins in inches. Automatic layout would double the time that it takes."""
    figure.set_size_inches(width, height)
    figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)


def short(name: object, most: int = 28) -> str:
    """A user's name as a figure's label, which has little room."""
    shown = printable(name)
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def _inline(document: str, description: str) -> Markup:
    """Drop what only a file needs, and the ids that every figure on a page would repeat."""
    root = re.search(r'<svg [^>]*viewBox="([^"]*)"[^>]*>', document)
    assert root is not None
    body = re.sub(r'<g id="[^"]*"', "<g", document[root.end() :])
    opening = Markup('<svg viewBox="{}" role="img" aria-label="{}">').format(root[1], printable(description))
    return opening + Markup(re.sub(r"\s*\n\s*", " ", body))
