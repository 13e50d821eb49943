"""Where the real rows lie, as densities, beside the twin's own rows."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metafeatures.kernels.learners.scores import design_matrix, standardised
from ndse.analysis.projection import principal_plane
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.target import encoding_of
from ndse.models.model import stacked
from ndse.report.figures import FAINT, PALETTE, WIDE, chart, set_frame, short
from ndse.tables.density import centres, density
from ndse.tables.holders import Holders
from ndse.tables.real import RealTable

_MOST_POINTS, _MOST_PROJECTED = 600, 400
_LEAST_VALUES_TO_PLOT = 15
_SHOWN_QUANTILES, _MARGIN = (0.005, 0.995), 0.12


class _View(NamedTuple):
    """The twin's points and then the real ones, (rows, 2), and the axes' labels."""

    points: Floats
    labels: list[str]


@chart
def rows_chart(figure: Figure, real: RealTable, twin: Dataset) -> str:
    """The axes and their limits are chosen on the twin, so that they tell nothing more of the real rows."""
    both, count = stacked([twin, real]), len(twin.y)
    views = [view for view in (_projection(both, count), _telling_plane(both, count, real.dates)) if view is not None]
    set_frame(figure, WIDE, 3.4 * max(len(views), 1), left=0.8)
    figure.subplots_adjust(wspace=0.06, hspace=0.3)
    colours = np.minimum(both.strata, len(PALETTE))
    for number, (points, labels) in enumerate(views):
        limits = _limits(points[:count])
        left, right = (figure.add_subplot(len(views), 2, 2 * number + side) for side in (1, 2))
        _plot_densities(left, points[count:], colours[count:], real.holders, limits)
        _plot_densities(
            right, points[:count], colours[:count], Holders(np.arange(count), real.holders.min_count), limits
        )
        _plot_rows(right, points[:count][:_MOST_POINTS], colours[:count][:_MOST_POINTS])
        for axes, title in ((left, "real"), (right, "twin")):
            axes.set(title=title, xlabel=labels[0], xlim=limits[0], ylim=limits[1])
            axes.locator_params(nbins=5)
        left.set_ylabel(labels[1])
        right.tick_params(labelleft=False)
    return "The density of the real rows, and the twin's rows on the same axes"


def _limits(points: Floats) -> Floats:
    low, high = np.quantile(points, _SHOWN_QUANTILES, axis=0)
    margin = np.where(high > low, _MARGIN * high - _MARGIN * low, np.maximum(np.abs(low), 1))
    return np.column_stack([low - margin, high + margin])


def _plot_densities(axes: Axes, points: Floats, colours: Ints, holders: Holders, limits: Floats) -> None:
    across, up = centres(limits)
    for code in np.unique(colours):
        near, heights = density(points[colours == code], holders.take(colours == code), limits)
        colour = (*PALETTE, FAINT)[code]
        for height in heights:
            axes.contourf(across, up, near, [height, np.inf], colors=[colour], alpha=0.13)
        if len(heights):
            axes.contour(across, up, near, heights, colors=[colour], linewidths=0.7)


def _plot_rows(axes: Axes, points: Floats, colours: Ints) -> None:
    for code in np.argsort(-np.bincount(colours), kind="stable"):
        axes.plot(*points[colours == code].T, "o", color=(*PALETTE, FAINT)[code], markersize=2.5, mew=0, alpha=0.7)


def _projection(both: Dataset, count: int) -> _View | None:
    """On the principal plane of the twin. A real value beyond the twin's range counts as at its end."""
    encoding, X = encoding_of(both), np.clip(both.X, both.X[:count].min(axis=0), both.X[:count].max(axis=0))
    points = design_matrix(X.T, encoding["nominal"], encoding["gaps"])
    points = points[:: len(points) // _MOST_PROJECTED + 1].T
    if min(points.shape[1], count) < 3:
        return None
    centre, plane, labels = principal_plane(points[:count])
    return _View((points - centre) @ plane, labels)


def _telling_plane(both: Dataset, count: int, dates: tuple[int, ...]) -> _View | None:
    """The two numeric columns that say most about the class, or a numeric label against its best column."""
    schema, y = both.full_schema, both.y[:count]
    numbers = [at for at, column in enumerate(schema.columns) if column.levels is None and at not in dates]
    varied = [at for at in numbers if len(np.unique(both.X[:count, at])) >= _LEAST_VALUES_TO_PLOT]
    if both.task == "classification" and len(varied) < 2 and len(schema.columns) > 2 and count > 2:
        return None
    candidates = varied or list(range(len(schema.columns)))
    targets = [y] if both.task == "regression" else [1.0 * (y == label) for label in np.unique(y)]
    links = (
        np.array([standardised(both.X[:count, at]) for at in candidates]) @ np.array(list(map(standardised, targets))).T
    )
    first, *others = (candidates[place] for place in np.argsort(-np.square(links).sum(axis=1), kind="stable"))
    if both.task == "regression" or not others:
        return _View(
            np.column_stack([both.X[:, first], both.y]), [short(schema.columns[first].name), short(schema.label)]
        )
    return _View(both.X[:, [first, others[0]]], [short(schema.columns[at].name) for at in (first, others[0])])
