"""Figures of a search: its residuals, its convergence, and its place among the reference datasets."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ndse.analysis.projection import principal_plane
from ndse.core.dataset import Floats
from ndse.report.figures import ACCENT, FAINT, GRID, HALF, INK, MUTED, WARM, WIDE, chart, set_frame, short

Record = Mapping[str, Any]

_MOST_STEPS = 300
_HEIGHT = 3.7


@chart
def residual_chart(figure: Figure, records: Sequence[Record], names: Sequence[str]) -> str:
    """A bar for each feature of the first record, and a dot for each of the others."""
    residuals = np.array([[record["residuals"][name] for name in names] for record in records], dtype=float)
    residuals[~np.isfinite(residuals)] = np.nan
    labels = [short(name, 24) for name in names]
    slant = 0.3 + 0.052 * max(map(len, labels))
    set_frame(figure, WIDE, 2.3 + slant, left=0.8, bottom=slant, top=0.1)
    axes, places = figure.subplots(), np.arange(len(names))
    colours = [WARM if name in records[0].get("misses", ()) else ACCENT for name in names]
    axes.bar(places, residuals[0], width=0.6, color=colours)
    for others in residuals[1:]:
        axes.plot(places, others, "o", color=INK, markersize=3.5, mew=0, alpha=0.6)
    axes.axhline(0, color=MUTED, linewidth=0.8)
    reach = max(1.1 * np.nanmax(abs(residuals), initial=0), 0.01)
    spare = max(12 - len(names), 0) / 2 + 0.7
    axes.set(xlim=(-spare, len(names) - 1 + spare), ylim=(-reach, reach), ylabel="residual (sigmas)")
    # Ticks are slow to make, so the names and their grid lines are drawn without them.
    axes.set_xticks([])
    axes.vlines(places, -reach, reach, color=GRID, linewidth=0.8, zorder=0)
    for place, label in enumerate(labels):
        axes.text(
            place,
            -1.07 * reach,
            label,
            rotation=45,
            ha="right",
            va="top",
            rotation_mode="anchor",
            size=8.5,
            color=MUTED,
        )
    axes.locator_params(axis="y", nbins=6)
    axes.grid()
    return "Each feature's residual in sigmas"


@chart
def convergence_chart(figure: Figure, records: Sequence[Record], benchmark: float | None, width: float) -> str:
    """The best error after each evaluation, with the nearest real dataset's as a line across."""
    set_frame(figure, width, _HEIGHT if width == HALF else 3.0, left=0.75, right=0.25)
    axes = figure.subplots()
    curves = [_steps(record) for record in records]
    for number, curve in reversed(list(enumerate(curves))):
        colour, thickness = (FAINT, 1.0) if number else (ACCENT, 1.8)
        axes.plot(*curve.T, drawstyle="steps-post", color=colour, lw=thickness, marker="o", ms=4, markevery=[-1])
    errors = np.concatenate([curve[:, 1] for curve in curves])
    if benchmark is not None:
        axes.axhline(benchmark, color=WARM, linestyle="--", linewidth=1, label="nearest real dataset")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
        errors = np.append(errors, benchmark)
    _scale_errors(axes, errors)
    axes.set(xlabel="evaluations", ylabel="best error")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid()
    return "The best error against the number of evaluations"


def _steps(record: Record) -> Floats:
    steps = np.array(record["improvements"], dtype=float)
    if len(steps) > _MOST_STEPS:
        # The first improvements are the large ones, so they are kept more densely.
        steps = steps[np.unique((np.linspace(0, 1, _MOST_STEPS) ** 2 * (len(steps) - 1)).astype(int))]
    return np.vstack([steps, [record["evaluations"], steps[-1, 1]]])


def _scale_errors(axes: Axes, errors: Floats) -> None:
    """Logarithmic where the errors span decades. Some fitness plugins reach 0, or go below it."""
    positive = errors[errors > 0]
    if errors.min() >= 0 and len(positive) and positive.max() > 20 * positive.min():
        floor = 10 ** np.floor(np.log10(max(positive.min(), positive.max() * 1e-8)))
        if errors.min() < floor:
            axes.set_yscale("symlog", linthresh=floor)
            axes.set_ylim(-floor / 3, positive.max() * 2)
        else:
            axes.set_yscale("log")
            if positive.max() < 500 * positive.min():
                axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, position: f"{value:.4g}"))


@chart
def map_chart(figure: Figure, real: Floats, target: Floats, results: Floats, names: Sequence[str]) -> str:
    """Real datasets, the target and the results. Each is a row of values in the order of `names`."""
    points, labels = _flatten(real, np.vstack([real, target, results]), names)
    set_frame(figure, HALF, _HEIGHT)
    axes = figure.subplots()
    axes.plot(*points[: len(real)].T, "o", color=FAINT, markersize=3.5, mew=0, alpha=0.8, label="real")
    axes.plot(*points[len(real)], "o", color=WARM, markersize=12, fillstyle="none", mew=1.8, label="target")
    axes.plot(*points[len(real) + 1 :].T, "o", color=ACCENT, markersize=5.5, mew=0, label="result")
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.locator_params(nbins=5)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, ncols=3, handletextpad=0.2)
    return "The target and the result among the real datasets"


def _flatten(real: Floats, vectors: Floats, names: Sequence[str]) -> tuple[Floats, list[str]]:
    if len(names) == 1:
        below = np.searchsorted(np.sort(real[:, 0]), vectors[:, 0], side="right") / len(real)
        return np.column_stack([vectors, below]), [short(names[0]), "share of real datasets up to here"]
    if len(names) == 2:
        return vectors, [short(name) for name in names]
    # Meta-features have long tails, and a few datasets would otherwise decide both axes.
    scaled = np.arcsinh((vectors - np.median(real, axis=0)) / np.where(real.std(axis=0), real.std(axis=0), 1))
    centre, plane, labels = principal_plane(scaled[: len(real)])
    return (scaled - centre) @ plane, labels
