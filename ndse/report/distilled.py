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
        rows=_written_rows(dataset, schema),
        model=model,
        parameters=[[name, *map(_parameter, values)] for name, *values in model.get("rows", [])[:_MOST_PARAMETERS]],
        legend=[(_colour(code), label) for code, label in enumerate(schema.classes)],
        boundary=boundary and _boundary_chart(boundary, dataset, schema),
        convergence=convergence_chart([first], None, HALF if boundary else WIDE),
    )


def _colour(code: int) -> str:
    return PALETTE[code % len(PALETTE)]


def _written_rows(dataset: Dataset, schema: Schema) -> list[list[str]]:
    return [
        [
            str(schema.classes[label]),
            *(
                column.levels[int(value)] if column.levels else text.number(value)
                for column, value in zip(schema.columns[:_MOST_COLUMNS], row, strict=False)
            ),
        ]
        for row, label in zip(dataset.X[:_MOST_ROWS].tolist(), dataset.y.tolist(), strict=False)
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
        half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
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
    real, evolved = np.array(boundary["points"], dtype=float), dataset.X.T.copy()
    rng = np.random.default_rng(0)
    for column, axis, *points in zip(schema.columns, (axes.xaxis, axes.yaxis), real, evolved, strict=True):
        axis.set_label_text(short(column.name))
        axis.set_major_locator(MaxNLocator(5))
        if column.levels:
            ticks = range(0, len(column.levels), -(-len(column.levels) // _MOST_TICKS))
            axis.set_ticks(ticks, [short(column.levels[tick], 8) for tick in ticks])
            for values in points:
                values += rng.uniform(-0.3, 0.3, len(values))
    axes.scatter(real[0], real[1], s=9, c=colours[boundary["labels"]], alpha=0.7, linewidths=0)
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
    return "The class that the model gives each point, under the real rows and the evolved ones"
