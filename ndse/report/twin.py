"""The real table beside its twin: learners' scores, distributions, correlations and scatter plots."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metafeatures.feature_set import FeatureSet
from metafeatures.groups import learners
from metafeatures.kernels.learners.scores import design_matrix, standardised
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.sampling import stratified_sample
from ndse.core.target import encoding_of
from ndse.models.model import stacked
from ndse.report import text
from ndse.report.figures import FAINT, PALETTE, WIDE, chart, set_frame, short
from ndse.report.projection import principal_plane
from ndse.report.twin_columns import distribution_chart

_MOST_ROWS, _MOST_POINTS = 20_000, 500
_MOST_COLUMNS, _MOST_CORRELATED, _MOST_NAMED, _MOST_PROJECTED = 119, 60, 40, 400
_LEAST_VALUES_TO_PLOT = 15
_TITLES = "real", "twin"
_LEARNERS = "linear model", "5 nearest neighbours", "RBF support vector machine", "decision tree", "random forest"

Pair = tuple[Dataset, Dataset]


@dataclass(frozen=True)
class TwinView:
    """What ``twin.html`` shows."""

    metric: str
    measured_rows: int
    scores: list[tuple[str, str, str, str]]
    columns: int
    distributions: Markup
    distributed: int
    correlations: Markup | None
    correlated: int
    scatter: Markup
    legend: list[tuple[str, str]]
    headings: list[str]
    preview: list[list[str]]


def view_twin(real: Dataset, twin: Dataset, measured_rows: int) -> TwinView:
    """The twin's first `measured_rows` are scored, as in its search, beside as many real ones."""
    width, is_regression = real.X.shape[1], real.task == "regression"
    measured = stratified_sample(real, measured_rows), _first(twin, measured_rows)
    pair = stratified_sample(real, _MOST_ROWS), _first(twin, _MOST_ROWS)
    shown, correlated = _spread(width, _MOST_COLUMNS), _spread(width, _MOST_CORRELATED)
    frame = _first(twin, 6).to_frame().iloc[:, [*range(min(width, 8)), -1]]
    return TwinView(
        metric="R2" if is_regression else "AUROC",
        measured_rows=measured_rows,
        scores=_scores(measured),
        columns=width,
        distributions=distribution_chart(pair, shown),
        distributed=len(shown),
        correlations=_correlation_chart(measured, correlated) if width > 1 else None,
        correlated=len(correlated),
        scatter=_scatter_chart((stratified_sample(pair[0], _MOST_POINTS), stratified_sample(pair[1], _MOST_POINTS))),
        legend=[(colour, short(name)) for colour, name in zip(PALETTE, real.full_schema.classes, strict=False)],
        headings=[short(name) for name in frame.columns],
        preview=[
            ["" if gap else text.number(cell) if isinstance(cell, float) else short(cell) for cell, gap in cells]
            for cells in map(zip, frame.itertuples(index=False), frame.isna().to_numpy())
        ],
    )


def _first(dataset: Dataset, rows: int) -> Dataset:
    taken = dataset.take(np.arange(min(rows, len(dataset.y))))
    return taken if taken.gaps is None else taken.with_gaps(taken.gaps)


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _scores(pair: Pair) -> list[tuple[str, str, str, str]]:
    extract = FeatureSet(learners.regressors() if pair[0].task == "regression" else learners.classifiers())
    real, twin = (extract(table.X, table.y, **encoding_of(table)) for table in pair)
    return [
        (name, f"{one:.3f}", f"{other:.3f}", text.signed(other - one))
        for name, one, other in zip(_LEARNERS, real, twin, strict=True)
    ]


def _correlations(columns: Floats) -> Floats:
    """Spearman's, and 0 for a constant column."""
    units = np.array([standardised(_ranks(values)) for values in columns])
    return units @ units.T / columns.shape[1]


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")).astype(np.float64)


@chart
def _correlation_chart(figure: Figure, pair: Pair, shown: Ints) -> str:
    names = [short(pair[0].full_schema.columns[index].name, 20) for index in shown]
    set_frame(figure, WIDE, 3.95, left=1.75, right=0.7, bottom=0.1)
    figure.subplots_adjust(wspace=0.04)
    for axes, table, title in zip(figure.subplots(1, 2), pair, _TITLES, strict=True):
        image = axes.imshow(_correlations(table.X.T[shown]), cmap="RdBu", vmin=-1, vmax=1, interpolation="none")
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    if len(names) <= _MOST_NAMED:
        figure.axes[0].set_yticks(range(len(names)), names, fontsize=min(8, 250 / len(names)))
    figure.colorbar(image, figure.add_axes((0.935, 0.2, 0.012, 0.55)), ticks=[-1, 0, 1]).outline.set_visible(False)
    return "Rank correlations between the columns, real and twin"


@chart
def _scatter_chart(figure: Figure, pair: Pair) -> str:
    both, count = stacked(list(pair)), len(pair[0].y)
    views = [view for view in (_projection(both, count), _telling_plane(both, count)) if view is not None]
    set_frame(figure, WIDE, 3.4 * len(views), left=0.8)
    figure.subplots_adjust(wspace=0.06, hspace=0.3)
    grid = figure.subplots(len(views), 2, sharex="row", sharey="row", squeeze=False)
    for (left, right), (points, labels) in zip(grid, views, strict=True):
        for axes, rows, title in zip((left, right), (slice(count), slice(count, None)), _TITLES, strict=True):
            _plot_rows(axes, points[rows], both.strata[rows])
            axes.set(title=title, xlabel=labels[0])
        left.set_ylabel(labels[1])
    return "Real rows and the twin's, on the same axes"


def _plot_rows(axes: Axes, points: Floats, strata: Ints) -> None:
    groups = np.minimum(strata, len(PALETTE))
    for group in np.argsort(-np.bincount(groups), kind="stable"):
        axes.plot(*points[groups == group].T, "o", color=(*PALETTE, FAINT)[group], markersize=3.5, mew=0, alpha=0.7)
    axes.locator_params(nbins=5)


def _projection(both: Dataset, count: int) -> tuple[Floats, list[str]] | None:
    """All rows on the principal plane of the first `count`, which are the real ones."""
    encoding = encoding_of(both)
    points = design_matrix(both.X.T, encoding["nominal"], encoding["gaps"])
    points = points[_spread(len(points), _MOST_PROJECTED)].T
    if min(points.shape[1], count) < 3:
        return None
    centre, plane, labels = principal_plane(points[:count])
    return (points - centre) @ plane, labels


def _telling_plane(both: Dataset, count: int) -> tuple[Floats, list[str]] | None:
    """The two numeric columns that say most about the class, or a numeric label against its best column."""
    schema = both.full_schema
    varied = [
        index
        for index, column in enumerate(schema.columns)
        if column.levels is None and len(np.unique(both.X[:count, index])) >= _LEAST_VALUES_TO_PLOT
    ]
    if both.task == "classification" and len(varied) < 2 and len(schema.columns) > 2 and count > 2:
        return None
    candidates = varied or list(range(len(schema.columns)))
    y = both.y[:count]
    targets = [y] if both.task == "regression" else [1.0 * (y == label) for label in np.unique(y)]
    links = (
        np.array([standardised(both.X[:count, one]) for one in candidates])
        @ np.array(list(map(standardised, targets))).T
    )
    first, *others = (candidates[place] for place in np.argsort(-np.square(links).sum(axis=1), kind="stable"))
    if both.task == "regression" or not others:
        return np.column_stack([both.X[:, first], both.y]), [short(schema.columns[first].name), short(schema.label)]
    return both.X[:, [first, others[0]]], [short(schema.columns[index].name) for index in (first, others[0])]
