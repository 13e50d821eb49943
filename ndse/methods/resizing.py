"""Bringing a table to given class counts and columns, by adding and removing rows and attributes."""

from collections.abc import Sequence

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.shape import Shape
from ndse.methods.columns import add_columns, mend_columns, resolvable


def conform(dataset: Dataset, shape: Shape, rng: np.random.Generator) -> Dataset:
    """A dataset like the given one, with exactly the class counts and columns of `shape`.

    Classes are paired by size. Surplus classes, rows and columns are removed, and missing ones are made
    by NDSE's operators. Rows come sorted by class, no column is constant, and there is no schema.

    Examples
    --------
    >>> import ndse
    >>> import numpy as np
    >>> resized = ndse.conform(ndse.load("iris"), ndse.Shape((60, 20), 6), np.random.default_rng(0))
    >>> resized.X.shape, resized.class_counts.tolist()
    ((80, 6), [60, 20])
    """
    columns = _usable_columns(dataset.X.T)
    if len(columns) > shape.columns:
        columns = columns[np.sort(rng.permutation(len(columns))[: shape.columns])]
    if shape.task == "regression":
        return _conform_regression(columns, dataset.y, shape, rng)
    members = _largest_classes(columns, rows_by_class(dataset.y), shape.classes, rng)
    wanted, y = np.array(shape.class_counts), shape.labels()
    columns = resize_classes(columns, paired_by_size(members, wanted), wanted, rng)
    columns = add_columns(mend_columns(columns, y, rng), y, shape.columns - len(columns), rng)
    return Dataset(columns.T, y)


def _conform_regression(columns: Floats, y: Floats, shape: Shape, rng: np.random.Generator) -> Dataset:
    """The label is resized as one more column, and new columns tell its lower half from its upper."""
    table = resize_classes(np.vstack([columns, y]), [np.arange(len(y))], np.array([shape.rows]), rng)
    halves = table[-1].argsort().argsort() * 2 // shape.rows
    columns = add_columns(mend_columns(table[:-1], halves, rng), halves, shape.columns - len(columns), rng)
    return Dataset(columns.T, table[-1], task="regression")


def rows_by_class(y: Ints) -> list[Ints]:
    """The row numbers of each class."""
    return [np.flatnonzero(y == label) for label in range(y.max() + 1)]


def paired_by_size(members: Sequence[Ints], counts: Ints) -> list[Ints]:
    """The classes in the order that puts the largest where `counts` is largest, and so on down."""
    by_size = sorted(members, key=len)
    return [by_size[rank] for rank in counts.argsort(kind="stable").argsort()]


def resize_classes(columns: Floats, members: Sequence[Ints], counts: Ints, rng: np.random.Generator) -> Floats:
    """A (columns, rows) table sorted by class, in which the rows `members[c]` have become `counts[c]`."""
    blocks = []
    for rows, count in zip(members, counts.tolist(), strict=True):
        blocks.append(columns.take(undersample(rows, count, rng), axis=1))
        if count > len(rows):
            blocks.append(spliced_rows(columns, rows, count - len(rows), rng))
    return np.concatenate(blocks, axis=1)


def undersample(items: Ints, count: int, rng: np.random.Generator) -> Ints:
    """At most `count` items, chosen uniformly.

    The last survivors fill the gaps, and the others keep their places. Related tables then stay aligned,
    so that a crossover does not destroy the correlations between their columns.
    """
    if count >= len(items):
        return items
    survives = rng.permutation(len(items)) < count
    kept = items[:count].copy()
    kept[~survives[:count]] = items[count:][survives[count:]]
    return kept


def spliced_rows(columns: Floats, donors: Ints, count: int, rng: np.random.Generator) -> Floats:
    """`count` new rows as (columns, count), each joined from three blocks of columns of random `donors`."""
    draws = rng.random((5, count))
    first, middle, last = donors[(draws[:3] * len(donors)).astype(np.intp)]
    start, end = np.sort(draws[3:], axis=0) * len(columns) - 0.5
    place = np.arange(len(columns))[:, None]
    return columns[place, np.where(place < start, first, np.where(place < end, middle, last))]


def _usable_columns(columns: Floats) -> Floats:
    """Leave out constant and broken columns, and move those that float32 cannot resolve to [0, 1]."""
    columns = columns[np.isfinite(columns).all(axis=1)]
    columns = columns[columns.min(axis=1) < columns.max(axis=1)]
    for place in np.flatnonzero(~resolvable(columns)):
        values = columns[place] / np.abs(columns[place]).max()
        columns[place] = (values - values.min()) / (np.ptp(values) or 1)
    return columns


def _largest_classes(columns: Floats, members: list[Ints], classes: int, rng: np.random.Generator) -> list[Ints]:
    """The rows of the largest classes. While there are too few, the largest is halved along a column."""
    members = [rows for rows in members if len(rows)]
    while len(members) < classes:
        members.sort(key=len)
        rows = members.pop()
        if len(columns):
            rows = rows[np.argsort(columns[rng.integers(len(columns)), rows], kind="stable")]
        members += np.array_split(rows, 2) if len(rows) > 1 else [rows, rows]
    return sorted(members, key=len)[-classes:]
