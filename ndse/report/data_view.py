"""A look at a dataset's own rows, whose size on the page does not grow with the dataset's."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from metafeatures.kernels.learners.scores import standardised
from ndse.analysis.projection import principal_plane
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.report import text
from ndse.report.figures import FAINT, HALF, PALETTE, chart, set_frame, short
from ndse.report.pair_plot import pair_plot

_MOST_POINTS = 600
_MOST_PANELS, _MOST_PAIRED, _MOST_IN_LEGEND = 6, 4, 8
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 6, 8
_HEIGHT = HALF - 0.3


@dataclass(frozen=True)
class DataView:
    """What the macro `data_section` of ``parts.html`` shows."""

    rows: int
    columns: int
    points: int
    scatter: Markup
    panels: Markup
    panels_caption: str
    legend: list[tuple[str, str, int]]
    headings: list[str]
    preview: list[list[str]]


def view_data(dataset: Dataset) -> DataView:
    """Figures of a dataset coloured by its label, their legend, and a few of its rows."""
    rows, columns = dataset.X.shape
    picked = np.unique(np.linspace(0, rows - 1, _PREVIEW_ROWS).astype(int))
    frame = dataset.take(picked).to_frame()
    names = [str(name) for name in frame.columns[:-1]]
    frame = frame.iloc[:, [*range(min(columns, _PREVIEW_COLUMNS)), -1]]
    groups, titles = _GROUPS[dataset.task](dataset)
    sample = _sample(groups)
    panels, caption = _PANELS[dataset.task](dataset, groups, sample, names)
    return DataView(
        rows=rows,
        columns=columns,
        points=len(sample),
        scatter=_scatter(dataset.X[sample], groups[sample], names, titles),
        panels=panels,
        panels_caption=caption,
        legend=[
            (_colour(group), titles[group], int(count)) for group, count in enumerate(np.bincount(groups)) if count
        ],
        headings=[short(name) for name in frame.columns],
        preview=[
            ["" if pd.isna(cell) else text.number(cell) if isinstance(cell, float) else short(cell) for cell in row]
            for row in frame.itertuples(index=False)
        ],
    )


def _colour(group: int) -> str:
    return (*PALETTE, FAINT)[group]


def _classes(dataset: Dataset) -> tuple[Ints, list[str]]:
    """Each row's colour, and their names. The classes that have no colour of their own share a grey."""
    schema = dataset.full_schema
    labels = [one if isinstance(one, str) else f"{schema.label} {one}" for one in schema.classes[: len(PALETTE)]]
    return np.minimum(dataset.y, len(PALETTE)), [*map(short, labels), "other classes"]


def _thirds(dataset: Dataset) -> tuple[Ints, list[str]]:
    edges = np.quantile(dataset.y, np.linspace(0, 1, 4))
    titles = [f"{short(dataset.full_schema.label)} {text.wanted([*ends])}" for ends in pairwise(edges)]
    return np.searchsorted(edges[1:-1], dataset.y), titles


def _by_class(dataset: Dataset, groups: Ints, sample: Ints, names: list[str]) -> tuple[Markup, str]:
    units = np.array([standardised(values) for values in dataset.X[sample].T])
    members = groups[sample] == np.unique(groups)[:, None]
    separation = (np.square(units @ members.T) / members.sum(axis=1)).sum(axis=1)
    shown = np.sort(np.argsort(-separation, kind="stable")[:_MOST_PAIRED])
    which = "Every column" if len(names) <= _MOST_PAIRED else f"The {_MOST_PAIRED} columns that part the classes best"
    drawn = pair_plot(dataset.X[:, shown], groups, sample, [names[at] for at in shown], (*PALETTE, FAINT))
    return drawn, f"{which}. A column of few values is jittered, and a far outlier is drawn at the edge."


def _against_label(dataset: Dataset, groups: Ints, sample: Ints, names: list[str]) -> tuple[Markup, str]:
    ranks = pd.DataFrame(dataset.X[sample]).rank()
    label = pd.Series(dataset.y[sample]).rank()
    strengths = abs((label - label.mean()).to_numpy() @ ranks.to_numpy()) / np.maximum(ranks.std().to_numpy(), 1e-9)
    shown = np.argsort(-strengths, kind="stable")[:_MOST_PANELS]
    which = "every column" if len(names) <= _MOST_PANELS else f"the {_MOST_PANELS} columns most correlated with it"
    drawn = _label_plots(dataset.take(sample), groups[sample], {int(at): names[at] for at in shown})
    return drawn, f"The label against {which}."


_GROUPS = {"classification": _classes, "regression": _thirds}
_PANELS = {"classification": _by_class, "regression": _against_label}


def _sample(groups: Ints) -> Ints:
    """Rows from each class in its proportion, but enough of a rare one for it to be seen."""
    rng = np.random.default_rng(0)
    share = _MOST_POINTS / len(groups)
    members = [rng.permutation(np.flatnonzero(groups == group)) for group in np.unique(groups)]
    return np.concatenate([rows[: max(round(len(rows) * share), 5)] for rows in members])


@chart
def _scatter(figure: Figure, X: Floats, groups: Ints, names: list[str], titles: list[str]) -> str:
    if X.shape[1] == 1:
        spread = np.random.default_rng(0).uniform(-0.25, 0.25, len(X))
        points, labels = np.column_stack([X, groups + spread]), [short(names[0]), "label, spread out"]
    elif X.shape[1] == 2:
        points, labels = X, [short(name) for name in names]
    else:
        # Dividing by the largest value first keeps the squares of huge ones finite.
        X = X / np.maximum(abs(X).max(axis=0), np.finfo(float).tiny)
        X = X / np.where(X.std(axis=0) > 1e-12, X.std(axis=0), np.inf)
        centre, plane, labels = principal_plane(X)
        points = (X - centre) @ plane
    set_frame(figure, HALF, _HEIGHT)
    axes = figure.subplots()
    for group in np.argsort(-np.bincount(groups), kind="stable"):
        size = 3.5 if len(X) > 50 else 7
        axes.plot(*points[groups == group].T, "o", color=_colour(group), markersize=size, mew=0, alpha=0.7)
    if len(shown := np.unique(groups)) <= _MOST_IN_LEGEND:
        marks = [Line2D([], [], ls="", marker="o", mew=0, color=_colour(group)) for group in shown]
        words = [titles[group] for group in shown]
        across = min(len(shown), max(52 // (max(map(len, words)) + 4), 1))
        figure.legend(marks, words, loc="upper center", ncols=across, handletextpad=0, columnspacing=0.8, fontsize=8)
        figure.subplots_adjust(top=1 - 0.2 * (0.7 + -(-len(shown) // across)) / _HEIGHT)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.locator_params(nbins=5)
    if X.shape[1] == 1:
        axes.set_yticks([])
    return "The dataset's rows, coloured by their label"


@chart
def _label_plots(figure: Figure, dataset: Dataset, groups: Ints, names: dict[int, str]) -> str:
    across = 1 if len(names) < 3 else 2
    set_frame(figure, HALF, _HEIGHT, left=0.7, bottom=0.5)
    figure.subplots_adjust(hspace=0.75, wspace=0.1)
    grid = figure.subplots(-(-len(names) // across), across, sharey=True, squeeze=False)
    for axes, (position, name) in zip(grid.flat, names.items(), strict=False):
        for group in np.unique(groups):
            points = dataset.X[groups == group, position], dataset.y[groups == group]
            axes.plot(*points, "o", color=_colour(group), markersize=2.5, mew=0, alpha=0.6)
        axes.set_xlabel(short(name, 22), labelpad=1)
        axes.locator_params(nbins=3)
    for axes in grid.flat[len(names) :]:
        axes.set_axis_off()
    grid[len(grid) // 2, 0].set_ylabel(short(dataset.full_schema.label))
    return "The label against each of some columns"
