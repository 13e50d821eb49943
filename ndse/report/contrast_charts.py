"""The figures of a contrast's leads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ndse.report.figures import ACCENT, FAINT, INK, MUTED, PALETTE, WARM, WIDE, chart, set_frame, short

Record = Mapping[str, Any]

_CLASS_COLOURS = (PALETTE[6], PALETTE[5], *PALETTE[2:5], *PALETTE[7:])
_CELL, _LETTER = 0.62, 0.075


@chart
def lead_matrix(figure: Figure, names: Sequence[str], leads: Mapping[tuple[str, str], float], metric: str) -> str:
    """`leads` has the best confirmed one of each pair that has any."""
    values = np.array([[leads.get((winner, loser), np.nan) for loser in names] for winner in names])
    side = min(_CELL * len(names), 4.6)
    margin = (WIDE - 1.5 * side) / 2
    labels, middles = [short(name, 16) for name in names], np.arange(len(names)) + 0.5
    is_crowded = max(map(len, labels)) * _LETTER > 1.5 * side / len(names)
    top = 1.0 if is_crowded else 0.5
    set_frame(figure, WIDE, 0.6 * side + top + 0.1, left=margin, right=margin, bottom=0.1, top=top)
    axes, highest = figure.add_subplot(), max(leads.values(), default=1)
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1.15 * highest, edgecolors="white", linewidth=2)
    for (row, column), value in np.ndenumerate(values):
        if row != column:
            words, colour = (
                ("none", MUTED) if np.isnan(value) else (f"{value:.2g}" if value < 0.01 else f"{value:.2f}", INK)
            )
            colour = "white" if value > 0.6 * highest else colour
            axes.text(column + 0.5, row + 0.5, words, color=colour, ha="center", va="center")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xticks(middles, labels, rotation=30 * is_crowded, ha="left" if is_crowded else "center")
    axes.set_yticks(middles, labels)
    axes.set(ylim=(len(names), 0), xlabel="loser", ylabel="winner")
    axes.tick_params(length=0, labelcolor=INK)
    axes.spines[:].set_visible(False)
    return f"Each learner's largest confirmed lead in {metric} over each other one"


@chart
def lead_chart(figure: Figure, entry: Record, metric: str) -> str:
    """The data, beside both learners' learning curves."""
    set_frame(figure, WIDE, 3.1, left=0.75, right=0.3)
    data, curves = figure.subplots(1, 2, gridspec_kw={"wspace": 0.24})
    _draw_rows(data, entry["view"], entry["task"] == "regression")
    _draw_curves(curves, entry, metric)
    return f"The rows of {entry['name']}, and the two learners' {metric} by the number of rows that they train on"


def _draw_rows(axes: Axes, view: Record, is_regression: bool) -> None:
    x, y, label = (np.array(view[key], np.float64) for key in ("x", "y", "label"))
    if is_regression:
        ranks = label.argsort().argsort()
        axes.scatter(x, y, 14, ranks, cmap="viridis", linewidths=0)
    else:
        # The rarest class is drawn last, on top.
        codes, counts = np.unique(label.astype(int), return_counts=True)
        for code in codes[np.argsort(-counts, kind="stable")].tolist():
            colour = _CLASS_COLOURS[code % len(_CLASS_COLOURS)]
            axes.plot(
                x[label == code], y[label == code], "o", markersize=4, markeredgewidth=0, color=colour, alpha=0.85
            )
    title = "Fresh rows, lighter for a higher label" if is_regression else "Fresh rows, by class"
    axes.set(title=title, xlabel=view["axes"][0], ylabel=view["axes"][1], xlim=_bulk(x), ylim=_bulk(y))
    axes.locator_params(nbins=5)


def _bulk(values: np.ndarray) -> tuple[float, float]:
    """Limits that leave out a far outlier, which would press all other rows into a line."""
    low, high = np.quantile(values, [0.02, 0.98])
    span = high - low or np.ptp(values) or 1
    return max(values.min(), low - span) - 0.05 * span, min(values.max(), high + span) + 0.05 * span


def _draw_curves(axes: Axes, entry: Record, metric: str) -> None:
    curves, lead = entry["curves"], entry["lead"]
    scores = np.array([curves["winner"], curves["loser"]], np.float64)
    axes.axvline(entry["rows"], color=FAINT, linewidth=0.8)
    for colour, values in zip((ACCENT, WARM), scores, strict=True):
        axes.plot(curves["rows"], values, "o-", markersize=4, color=colour)
    labels = [short(lead["winner"]), short(lead["loser"])]
    if (chance := lead["chance"]) is not None:
        axes.axhline(chance, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
        labels.append("chance")
        # R2 has no floor.
        reach = np.nanmax(scores) - chance
        axes.set_ylim(max(min(np.nanmin(scores), chance), chance - reach) - 0.06 * reach, chance + 1.06 * reach)
    axes.set(xscale="log", xlabel="rows to train on", ylabel=short(metric))
    axes.set_xticks(curves["rows"], [f"{rows:,}" for rows in curves["rows"]])
    axes.minorticks_off()
    axes.legend(axes.lines[1:], labels, loc="lower center", bbox_to_anchor=(0.5, 0.99), ncols=3, borderpad=0)
