"""The report of `distill`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ndse.core.dataset import Dataset, Schema
from ndse.report import text
from ndse.report.distilled_text import comparison_rows, share
from ndse.report.figures import HALF, INK, PALETTE, WIDE, chart, set_frame, short
from ndse.report.page import render
from ndse.report.search_charts import Record, convergence_chart

_MOST_ROWS, _MOST_COLUMNS, _MOST_PARAMETERS, _MOST_TICKS = 100, 200, 400, 12


def render_distilled(entries: Sequence[Record], datasets: Sequence[Dataset]) -> str:
    """One self-contained page about the first dataset, from the entries of ``result.json``."""
    first, dataset = entries[0], datasets[0]
    schema = dataset.full_schema
    details = first["summary"]["details"]
    model, boundary = details["model"], details["boundary"]
    return render(
        "distilled.html",
        entries=entries,
        first=first,
        summary=first["summary"],
        share=share,
        comparison=comparison_rows(first),
        headings=[schema.label, *(column.name for column in schema.columns[:_MOST_COLUMNS])],
        rows=_written_rows(dataset),
        model=model,
        parameters=[[name, *map(_parameter, values)] for name, *values in model.get("rows", [])[:_MOST_PARAMETERS]],
        legend=[(_colour(code), label) for code, label in enumerate(schema.classes)],
        boundary=boundary and _boundary_chart(boundary, dataset, schema),
        convergence=convergence_chart([first], None, HALF if boundary else WIDE),
    )


def _colour(code: int) -> str:
    return PALETTE[code % len(PALETTE)]


def _written_rows(dataset: Dataset) -> list[list[str]]:
    """With the class first."""
    rows = dataset.to_frame().iloc[:_MOST_ROWS, [-1, *range(min(dataset.X.shape[1], _MOST_COLUMNS))]]
    return [
        [text.number(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows.to_numpy(object)
    ]


def _parameter(value: float | list[float]) -> str:
    return " ± ".join(map(text.number, value)) if isinstance(value, list) else text.number(value)


@chart
def _boundary_chart(figure: Figure, boundary: dict[str, Any], dataset: Dataset, schema: Schema) -> str:
    set_frame(figure, HALF, 4.2, left=0.85, top=0.1)
    axes = figure.subplots()
    colours = np.array([to_rgb(_colour(code)) for code in range(len(schema.classes))])
    regions = np.array([line.split() for line in boundary["classes"]], dtype=int)
    edges = []
    for centres in (boundary["across"], boundary["up"]):
        half = (centres[1] - centres[0]) / 2
        edges += [centres[0] - half, centres[-1] + half]
    axes.imshow(
        regions,
        cmap=ListedColormap(0.8 + 0.2 * colours),
        vmin=-0.5,
        vmax=len(colours) - 0.5,
        origin="lower",
        extent=(edges[0], edges[1], edges[2], edges[3]),
        aspect="auto",
        interpolation="nearest",
    )
    # Every report loads this module, and only this chart needs SciPy's slow import.
    from scipy.ndimage import gaussian_filter

    for colour, lines in zip(colours, boundary["densities"], strict=False):
        if (heights := np.array([line.split() for line in lines], dtype=int)).any():
            levels = np.arange(heights.max()) + 0.5
            axes.contour(boundary["across"], boundary["up"], gaussian_filter(1.0 * heights, 1), levels, colors=[colour])
    evolved = dataset.X.T.copy()
    rng = np.random.default_rng(0)
    for column, axis, values in zip(schema.columns, (axes.xaxis, axes.yaxis), evolved, strict=True):
        axis.set_label_text(short(column.name))
        axis.set_major_locator(MaxNLocator(5))
        if column.levels:
            ticks = range(0, len(column.levels), -(-len(column.levels) // _MOST_TICKS))
            axis.set_ticks(ticks, [short(column.levels[tick], 8) for tick in ticks])
            values += rng.uniform(-0.3, 0.3, len(values))
    axes.scatter(
        evolved[0],
        evolved[1],
        s=60,
        c=colours[dataset.y],
        marker="D",
        edgecolors=INK,
        clip_on=False,
        zorder=3,
    )
    return "The class that the model gives each point, under the density of the real rows and the evolved ones"
