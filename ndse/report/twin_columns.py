"""Each column's distribution in a real table and in its twin, as one figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch

from ndse.core.dataset import Column, Dataset, Floats, Ints
from ndse.report import text
from ndse.report.figures import ACCENT, FAINT, MUTED, WIDE, chart, set_frame, short

_ACROSS, _ROW_HEIGHT, _BINS = 6, 1.15, 20
# The end bins take the values beyond these quantiles, so that an outlier does not flatten the picture.
_SHOWN_QUANTILES = 0.005, 0.995


@chart
def distribution_chart(figure: Figure, pair: tuple[Dataset, Dataset], shown: Ints) -> str:
    """The `shown` columns and the label, each in a unit square of one set of axes, which is quicker than a set each."""
    schema = pair[0].full_schema
    panels = [(schema.columns[index], [_known(table, index) for table in pair]) for index in shown]
    panels.append((Column(schema.label, tuple(map(str, schema.classes)) or None), [1.0 * table.y for table in pair]))
    down = -(-len(panels) // _ACROSS)
    set_frame(figure, WIDE, _ROW_HEIGHT * down, left=0, right=0, bottom=0, top=0)
    axes = figure.subplots()
    axes.set(xlim=(0, _ACROSS), ylim=(0, down))
    axes.set_axis_off()
    for number, (column, values) in enumerate(panels):
        left, bottom = number % _ACROSS, down - 1 - number // _ACROSS
        axes.text(left + 0.5, bottom + 0.86, short(column.name, 22), ha="center", fontsize=8)
        gaps = [1 - len(known) / len(table.y) for known, table in zip(values, pair, strict=True)]
        if any(gaps):
            remark = f"gaps {text.percent(gaps[0])}, twin {text.percent(gaps[1])}"
            axes.text(left + 0.5, bottom + 0.76, remark, ha="center", color=MUTED, fontsize=6.5)
        if len(values[0]):
            _draw_shares(axes, left, bottom, *(_of_levels if column.levels else _of_numbers)(column, *values))
    return "Each column's distribution: real in grey, and the twin as a blue line"


def _known(table: Dataset, column: int) -> Floats:
    return table.X[:, column] if table.gaps is None else table.X[~table.gaps[:, column], column]


def _of_levels(column: Column, real: Floats, twin: Floats) -> tuple[list[Floats], list[str]]:
    """The shares of the commonest real levels, and the names of the first and the last."""
    levels = column.levels or ()
    shares = [np.bincount(one.astype(np.int64), minlength=len(levels)) / max(len(one), 1) for one in (real, twin)]
    order = np.argsort(-shares[0], kind="stable")[:_BINS]
    return [one[order] for one in shares], [short(levels[order[0]], 12), short(levels[order[-1]], 12)]


def _of_numbers(column: Column, real: Floats, twin: Floats) -> tuple[list[Floats], list[str]]:
    """The shares of equal bins, and the values at their ends. Whole numbers get bins of a whole width."""
    low, high = np.quantile(real, _SHOWN_QUANTILES, method="nearest")
    if low == high:
        low, high = real.min(), real.max()
    width = np.ceil((high - low + 1) / _BINS) if column.whole else (high / _BINS - low / _BINS) or 1
    count = int((high - low) // width) + 1 if column.whole else _BINS
    bins = [np.clip(one / width - low / width + 1e-9, 0, count - 1).astype(np.int64) for one in (real, twin)]
    return [np.bincount(one, minlength=count) / max(len(one), 1) for one in bins], [f"{low:.4g}", f"{high:.4g}"]


def _draw_shares(axes: Axes, left: float, bottom: float, shares: list[Floats], ends: list[str]) -> None:
    edges, base = left + np.linspace(0.07, 0.93, len(shares[0]) + 1), bottom + 0.18
    real, twin = (base + 0.55 * one / np.max(shares) for one in shares)
    axes.add_artist(StepPatch(real, edges, baseline=base, color=FAINT, linewidth=0))
    axes.add_artist(StepPatch(twin, edges, baseline=base, fill=False, edgecolor=ACCENT, linewidth=1))
    for edge, words, side in zip(edges[[0, -1]], ends, ("left", "right"), strict=True):
        axes.text(edge, bottom + 0.08, words, ha=side, color=MUTED, fontsize=6.5)
