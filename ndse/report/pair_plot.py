"""A scatterplot matrix of a few columns, with each class's distribution on its diagonal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch
from matplotlib.ticker import MaxNLocator

from ndse.core.dataset import Floats, Ints
from ndse.report.figures import FAINT, HALF, MUTED, chart, set_frame, short

# A panel's share of its unit square, the share of that which the values span, and a tick's length.
_PANEL, _SPAN, _TICK = 0.92, 0.9, 0.03
_BINS, _FEW_VALUES, _JITTER = 16, 10, 0.3
_MOST_HISTOGRAMS = 6
_SHOWN_QUANTILES = 0.002, 0.998


class _Scale:
    """A column's values as places from 0 to `_PANEL`. Those of a column with few values are spread out."""

    def __init__(self, values: Floats, rng: np.random.Generator) -> None:
        distinct = np.unique(values)
        self._levels = distinct if len(distinct) <= _FEW_VALUES else None
        step = 0.0 if self._levels is None else float(np.diff(distinct).min()) if len(distinct) > 1 else 1.0
        low, high = np.quantile(values, _SHOWN_QUANTILES, method="nearest")
        low, high = (low, high) if self._levels is None and low < high else distinct[[0, -1]]
        self._low, self._high, self._step = low - step / 2, high + step / 2, step
        self.exact = self(values)
        self.jittered = self(values + step * rng.uniform(-_JITTER, _JITTER, len(values)))

    def __call__(self, values: Floats) -> Floats:
        shares = (values / 2 - self._low / 2) / (self._high / 2 - self._low / 2)
        return np.asarray(_PANEL * (0.5 + _SPAN * (shares.clip(0, 1) - 0.5)))

    def ticks(self) -> Floats:
        if self._levels is not None and len(self._levels) <= 3:
            return self._levels
        ticks = np.asarray(MaxNLocator(3, integer=self._step == 1).tick_values(self._low, self._high))
        return np.asarray(ticks[(self._low <= ticks) & (ticks <= self._high)][:3])

    def edges(self) -> Floats:
        """Of a histogram's bins. More bins than values would leave some empty."""
        bins = min(len(np.unique(self.exact)), _BINS)
        if self._levels is not None:
            bins = min(round((self._high - self._low) / self._step), 2 * _BINS)
        return np.linspace(_PANEL * (1 - _SPAN) / 2 - 1e-9, _PANEL * (1 + _SPAN) / 2 + 1e-9, bins + 1)


@chart
def pair_plot(
    figure: Figure, X: Floats, groups: Ints, sample: Ints, names: Sequence[str], colours: Sequence[str]
) -> str:
    """Of the `sample`'s rows. All panels are on one set of axes, since a set for each is much slower."""
    count, rng = X.shape[1], np.random.default_rng(0)
    scales = [_Scale(values, rng) for values in X.T]
    set_frame(figure, HALF, HALF - 0.3, left=0.7, right=0.05, bottom=0.5, top=0.05)
    axes = figure.subplots()
    axes.set(xlim=(0, count), ylim=(0, count))
    axes.set_axis_off()
    panels = [(across, up) for up in range(count) for across in range(up + 1)]
    for across, up in panels:
        axes.plot(
            across + np.array([0, 0, _PANEL]),
            count - 1 - up + np.array([_PANEL, 0, 0]),
            color=FAINT,
            lw=0.8,
            clip_on=False,
        )
    for group in np.argsort(-np.bincount(groups), kind="stable")[: len(np.unique(groups))]:
        rows = sample[groups[sample] == group]
        points = [
            (across + scales[across].jittered[rows], count - 1 - up + scales[up].jittered[rows])
            for across, up in panels
            if across < up
        ]
        if points:
            _draw_dots(axes, np.hstack(points), colours[group])
    for place, (scale, name) in enumerate(zip(scales, names, strict=True)):
        _draw_histograms(axes, place, count - 1 - place, scale, groups, colours)
        _draw_ticks(axes, place, count - 1 - place, scale, short(name, 44 // count))
    return "Each pair of some columns, and each class's distribution in them"


def _draw_dots(axes: Axes, points: Floats, colour: str) -> None:
    """As one path of very short strokes, which takes a third of the bytes that markers would."""
    strokes = np.stack([points, points + 1e-4, np.full(points.shape, np.nan)], axis=2).reshape(2, -1)
    (line,) = axes.plot(*strokes, color=colour, linewidth=2, solid_capstyle="round", alpha=0.7, snap=False)
    line.get_path().should_simplify = False


def _draw_histograms(axes: Axes, left: int, bottom: int, scale: _Scale, groups: Ints, colours: Sequence[str]) -> None:
    edges = scale.edges()
    largest = np.argsort(-np.bincount(groups), kind="stable")[: min(len(np.unique(groups)), _MOST_HISTOGRAMS)]
    counts = {group: np.histogram(scale.exact[groups == group], edges)[0] for group in largest}
    highest = max(one.max() for one in counts.values()) or 1
    for group, one in counts.items():
        heights = bottom + _PANEL * _SPAN * one / highest
        inside, outline = to_rgba(colours[group], 0.2), colours[group]
        axes.add_artist(StepPatch(heights, left + edges, baseline=bottom, facecolor=inside, edgecolor=outline, lw=0.9))


def _draw_ticks(axes: Axes, left: int, bottom: int, scale: _Scale, name: str) -> None:
    """Below the column's panels and, unless it is the first, beside its row's."""
    ticks = scale.ticks()
    places, size = scale(ticks), axes.get_xlim()[1] / 4
    marks: dict[str, Any] = {"color": FAINT, "lw": 0.8, "clip_on": False}
    axes.vlines(left + places, -_TICK * size, 0, **marks)
    axes.text(left + _PANEL / 2, -0.3 * size, name, ha="center", va="top", color=MUTED)
    for place, tick in zip(places, ticks, strict=True):
        axes.text(left + place, -0.07 * size, f"{tick:.4g}", ha="center", va="top", color=MUTED, fontsize=7)
        if left:
            axes.text(-0.06 * size, bottom + place, f"{tick:.4g}", ha="right", va="center", color=MUTED, fontsize=7)
    if left:
        axes.hlines(bottom + places, -_TICK * size, 0, **marks)
        axes.text(-0.5 * size, bottom + _PANEL / 2, name, ha="right", va="center", rotation=90, color=MUTED)
