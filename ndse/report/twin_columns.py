"""Each column's distribution in a real table and in its twin, as one figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch

from ndse.core.dataset import Column, Dataset, Floats, Ints
from ndse.report import text
from ndse.report.figures import ACCENT, FAINT, MUTED, WIDE, chart, set_frame, short
from ndse.tables.kinds import Date, Duration, Kind
from ndse.tables.real import RealTable

_ACROSS, _ROW_HEIGHT, _BINS = 6, 1.15, 20
# The end bins take the values beyond these quantiles, so that an outlier does not flatten the picture.
_SHOWN_QUANTILES = 0.005, 0.995

Binned = tuple[list[Ints], int, list[str]]
"""The bin of each real value and of each of the twin's, the number of bins, and words for the first and the last."""


@chart
def distribution_chart(figure: Figure, real: RealTable, twin: Dataset, kinds: Sequence[Kind], shown: Ints) -> str:
    """The `shown` columns, each in a unit square of one set of axes, which is quicker than a set each.

    The bins are chosen on the twin, and a real one that too few holders are in stays empty.
    """
    columns = [[*table.attributes(), (table.label_column, 1.0 * table.y)] for table in (real, twin)]
    down = -(-len(shown) // _ACROSS)
    set_frame(figure, WIDE, _ROW_HEIGHT * down, left=0, right=0, bottom=0, top=0)
    axes = figure.subplots()
    axes.set(xlim=(0, _ACROSS), ylim=(0, down))
    axes.set_axis_off()
    for number, index in enumerate(shown):
        column, pair = columns[1][index][0], [table[index][1] for table in columns]
        left, bottom = number % _ACROSS, down - 1 - number // _ACROSS
        axes.text(left + 0.5, bottom + 0.86, short(column.name, 22), ha="center", fontsize=8)
        if any(gaps := [float(np.isnan(values).mean()) for values in pair]):
            remark = f"gaps {text.percent(gaps[0])}, twin {text.percent(gaps[1])}"
            axes.text(left + 0.5, bottom + 0.76, remark, ha="center", color=MUTED, fontsize=6.5)
        if max(gaps) < 1:
            known = [values[~np.isnan(values)] for values in pair]
            bins, count, ends = _of_levels(column, known) if column.levels else _of_numbers(column, kinds[index], known)
            shares = [np.bincount(one, minlength=count)[:count] / len(one) for one in bins]
            shares[0] *= real.holders.take(~np.isnan(pair[0])).are_common(bins[0], count)[:count]
            _draw_shares(axes, left, bottom, shares, ends)
    return "Each column's distribution: real in grey, and the twin as a blue line"


def _of_levels(column: Column, known: list[Floats]) -> Binned:
    """The twin's commonest levels."""
    levels, codes = column.levels or (), [one.astype(np.int64) for one in known]
    order = np.argsort(-np.bincount(codes[1], minlength=len(levels)), kind="stable")
    count = min(len(levels), _BINS)
    return [order.argsort()[one] for one in codes], count, [short(levels[order[at]], 12) for at in (0, count - 1)]


def _of_numbers(column: Column, kind: Kind, known: list[Floats]) -> Binned:
    """Equal bins. Whole numbers get bins of a whole width."""
    low, high = np.quantile(known[1], _SHOWN_QUANTILES, method="nearest")
    if low == high:
        low, high = known[1].min(), known[1].max()
    width = np.ceil((high - low + 1) / _BINS) if column.whole else (high / _BINS - low / _BINS) or 1
    count = int((high - low) // width) + 1 if column.whole else _BINS
    bins = [np.clip(one / width - low / width + 1e-9, 0, count - 1).astype(np.int64) for one in known]
    if isinstance(kind, Date | Duration):
        return bins, count, [word[:11].rstrip("T ") for word in kind.spell(np.array([low, high]))]
    return bins, count, [f"{low:.4g}", f"{high:.4g}"]


def _draw_shares(axes: Axes, left: float, bottom: float, shares: list[Floats], ends: list[str]) -> None:
    edges, base = left + np.linspace(0.07, 0.93, len(shares[0]) + 1), bottom + 0.18
    real, twin = (base + 0.55 * one / np.max(shares) for one in shares)
    axes.add_artist(StepPatch(real, edges, baseline=base, color=FAINT, linewidth=0))
    axes.add_artist(StepPatch(twin, edges, baseline=base, fill=False, edgecolor=ACCENT, linewidth=1))
    for edge, words, side in zip(edges[[0, -1]], ends, ("left", "right"), strict=True):
        axes.text(edge, bottom + 0.08, words, ha=side, color=MUTED, fontsize=6.5)
