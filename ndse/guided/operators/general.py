"""Operators that need no residuals, and so serve any feature and any fitness."""

import numpy as np

from ndse.core.dataset import Dataset, Ints
from ndse.core.shape import MAX_CELLS, MAX_COLUMNS, Shape, apportion
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent, decimals
from ndse.guided.draws import pick, picks, sign, some
from ndse.guided.operator import Operator
from ndse.guided.operators.warps import random_curve, warped
from ndse.guided.validity import deduplicated
from ndse.methods.resizing import conform


def reorder(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Reorder a column toward a class, another column, an interaction of the two, or noise."""
    column, other = pick(rng, parent.width), parent.rank_scores(pick(rng, parent.width))
    members = 2.0 * (parent.y == parent.y[pick(rng, parent.rows)]) - 1
    own = parent.rank_scores(column)
    pulls = (members, other, members * np.sign(other), members * own, None)
    pull = pulls[pick(rng, len(pulls))]
    keys = own + sign(rng) * 10 ** rng.uniform(-1.3, 0.3) * (rng.standard_normal(parent.rows) if pull is None else pull)
    return parent.with_order(column, keys, rng)


def bend(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Stretch one end or both ends of a column, or squeeze them."""
    column = pick(rng, parent.width)
    return warped(parent, np.array([column]), random_curve(parent.rows, rng), rng) if parent.is_fine(column) else None


def rescale(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Shift or scale one column or all, for features that depend on the units."""
    chosen = np.arange(parent.width) if rng.random() < 0.3 else picks(rng, parent.width, 1)
    values, size = parent.columns[chosen], sign(rng) * 10 ** rng.uniform(-2, 0)
    spread = values.std(axis=1, keepdims=True)
    values = values * np.exp(size) if rng.random() < 0.5 else values + 3 * size * spread
    spread = values.std(axis=1)
    if spread.min() < 0.01 or spread.max() > 1e6 or (np.abs(values).max(axis=1) > 1000 * spread).any():
        return None
    return parent.with_column(chosen, values.round(decimals(parent.rows)))


def swap_labels(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Swap the labels of random rows, or give a cluster of rows one class and their labels to others of it."""
    count, y = some(rng, parent.rows / 8), parent.y.copy()
    if rng.random() < 0.5:
        rows = rng.permutation(parent.rows)[: 2 * count]
        y[rows] = y[rows[::-1]]
        return parent.with_labels(y)
    one, other = (_nearest_first(parent, pick(rng, parent.rows)) for _ in range(2))
    label = y[one[0]]
    joining, leaving = one[y[one] != label][:count], other[y[other] == label][:count]
    count = min(len(joining), len(leaving))
    y[leaving[:count]], y[joining[:count]] = y[joining[:count]], label
    return parent.with_labels(y)


def resize(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Add or remove rows or columns with NDSE's operators: toward the planned shape, and past it where that is free."""
    shape, stated = parent.shape, parent.goals.places
    rows, width = shape.rows, shape.columns
    if not shape.fixed_rows and "nr_inst" not in stated:
        rows = parent.rows + (rng.random() < 0.6) * sign(rng) * some(rng, parent.rows / 4)
    if not shape.fixed_columns and "nr_attr" not in stated and parent.numeric == parent.width:
        width = parent.width + (rng.random() < 0.6) * sign(rng) * some(rng, parent.width / 4)
    too_large = rows > 10 * shape.rows or width > min(10 * shape.columns, MAX_COLUMNS) or rows * width > MAX_CELLS
    if too_large or rows < shape.classes or width < 1 or (width, rows) == parent.columns.shape:
        return None
    counts = apportion(parent.class_counts.astype(float), rows)
    dataset = Dataset(parent.columns.T, parent.y, task=shape.task)
    return shuffled(conform(dataset, Shape(tuple(counts.tolist()), width, task=shape.task), rng), rng)


def shuffled(dataset: Dataset, rng: np.random.Generator) -> Candidate:
    """The table of a dataset that NDSE's operators have made: in random row order, and with few repeats."""
    order = rng.permutation(len(dataset.y))
    return Candidate(
        deduplicated(np.ascontiguousarray(dataset.X[order].T), dataset.strata[order], rng), dataset.y[order]
    )


def _nearest_first(parent: Parent, row: int) -> Ints:
    return np.square(parent.unit - parent.unit[:, row, None]).sum(axis=0).argsort(kind="stable")


OPERATORS = (
    Operator(reorder, moves=(*q.LANDMARKS, q.OTHER)),
    Operator(bend, moves=(q.LINEAR, q.RADIAL, q.OTHER), reads=["no_units"]),
    Operator(rescale, moves=[q.OTHER]),
    Operator(swap_labels, moves=[q.OTHER]),
    Operator(resize, moves=[q.OTHER]),
)
