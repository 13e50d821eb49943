"""Measures a table, afresh or from an earlier table's measurement."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.kernels.changes import changed_columns, mend_order
from metafeatures.paper.bins import update_information
from metafeatures.paper.growth import NOTHING_GROWN, Grown, grow
from metafeatures.paper.moments import update_moments
from metafeatures.paper.pruning import Tree, prune
from metafeatures.paper.summaries import GROUPS, column_features, tree_features


@dataclass(slots=True, eq=False)
class Measurement:
    """The `paper` vector of a table, with everything that was worked out on the way.

    `columns`, `order` and `unit` are (columns, rows): the values, the rows that sort each column,
    and the values centred and scaled to length 1. `y` numbers the classes from 0. `kurtosis` is
    3 for a normal column; `entropy` and `information` are in bits. `tree` is `grown` after pruning.
    """

    values: Floats
    columns: Floats
    y: Indices
    order: Indices
    unit: Floats
    sd: Floats
    skewness: Floats
    kurtosis: Floats
    entropy: Floats
    information: Floats
    grown: Grown
    tree: Tree


class PaperExtractor:
    """The 29 features of the NDSE paper, for any number of classes.

    Columns count as z-scored, and a tied leaf predicts the smaller class.

    Examples
    --------
    >>> extract = PaperExtractor()
    >>> values = extract([[1.0], [2.0], [3.0], [4.0]], [0, 0, 1, 1])
    >>> float(values[extract.names.index("leaves")])
    2.0
    """

    set_name = "paper"
    names = tuple(name for members in GROUPS.values() for name in members.split())
    groups = tuple(group for group, members in GROUPS.items() for _ in members.split())

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Floats:
        return self.measure(X, y).values

    def measure(self, X: ArrayLike, y: ArrayLike) -> Measurement:
        """The vector and its parts."""
        return _measure(*_kernel_inputs(X, y))

    def tracker(self) -> "Tracker":
        """A `measure` for one search, which reuses what a table shares with the ones before it."""
        return Tracker()


class Tracker:
    """Measures only what changed, with the same bits as a fresh measurement.

    It keeps the last table and the one that it was derived from, since a local search goes on
    from one of the two. Their arrays must not be written to afterwards.
    """

    def __init__(self) -> None:
        self._recent: list[Measurement] = []

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Measurement:
        columns, labels = _kernel_inputs(X, y)
        base, changed, fewest = None, None, None
        for earlier in self._recent:
            if earlier.columns.shape == columns.shape:
                differing = changed_columns(columns, earlier.columns)
                changes = len(differing), np.count_nonzero(labels != earlier.y)
                if fewest is None or changes < fewest:
                    base, changed, fewest = earlier, differing, changes
        measurement = _measure(columns, labels, base, changed)
        self._recent = [measurement] if base is None else [base, measurement]
        return measurement


def _kernel_inputs(X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray]:
    """One layout and type for every table, so that each kernel is compiled once. Kernels check no bounds."""
    table, labels = np.asarray(X, dtype=np.float64), np.asarray(y)
    if table.ndim != 2 or table.size == 0 or labels.shape != table.shape[:1]:
        raise ValueError(f"X must be (rows, columns) and y (rows,), not {table.shape} and {labels.shape}.")
    columns = np.ascontiguousarray(table.T)
    columns.setflags(write=False)
    return columns, labels


def _number_classes(labels: NDArray) -> tuple[Indices, Ints, NDArray | None]:
    """Codes from 0, each class's size, and each code's label unless the labels are such codes already."""
    if labels.dtype.kind == "i" and 0 <= labels.min() <= labels.max() < len(labels):
        class_counts = np.bincount(labels)
        if class_counts.all():
            return labels.astype(np.uint32), class_counts, None
    names, codes, class_counts = np.unique(labels, return_inverse=True, return_counts=True)
    return codes.astype(np.uint32), class_counts, names


@lru_cache(maxsize=32)
def _n_log_n(rows: int) -> Floats:
    counts = np.arange(rows + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


def _measure(
    columns: Floats, labels: NDArray, base: Measurement | None = None, changed: Ints | None = None
) -> Measurement:
    """Measure a table, taking from `base` whatever the `changed` columns and the labels leave valid."""
    width, rows = columns.shape
    y, class_counts, class_names = _number_classes(labels)
    classes, n_log_n = len(class_counts), _n_log_n(rows)
    if base is None or changed is None or base.y.max() + 1 != classes:
        changed = rebinned = np.arange(width)
        order, unit = np.argsort(columns, axis=1).astype(np.uint32), np.empty((width, rows))
        sd, skewness, kurtosis, entropy, information = np.empty((5, width))
        earlier, relabelled = NOTHING_GROWN, np.zeros(rows, np.bool_)
    else:
        earlier, relabelled = base.grown, y != base.y
        rebinned = np.arange(width) if relabelled.any() else changed
        order, unit = _sort_again(columns, base.order, changed), base.unit.copy()
        sd, skewness, kurtosis, entropy, information = np.array(
            (base.sd, base.skewness, base.kurtosis, base.entropy, base.information)
        )

    correlation = update_moments(columns, order, changed, unit, sd, skewness, kurtosis)
    if np.isnan(sd).any():
        # A gap or an infinity leaves only the shape defined.
        blank = _measure(*_kernel_inputs(np.zeros((rows, width)), labels))
        blank.values[2:] = np.nan
        return blank
    update_information(columns, order, y, classes, n_log_n, rebinned, entropy, information)
    grown = grow(columns, order, sd, y, classes, n_log_n, earlier, changed, relabelled)
    tree = prune(grown, columns, y, class_counts.argsort(kind="stable"))
    values = np.array(
        (
            rows,
            width,
            correlation,
            *column_features(skewness, kurtosis, entropy, information, class_counts, n_log_n),
            *tree_features(tree.column, tree.depth, tree.label, width, classes),
        )
    )
    if class_names is not None:
        tree = tree._replace(label=class_names[tree.label])
    return Measurement(values, columns, y, order, unit, sd, skewness, kurtosis, entropy, information, grown, tree)


def _sort_again(columns: Floats, before: Indices, changed: Ints) -> Indices:
    order = before.copy()
    unsorted = mend_order(columns, order, changed)
    if len(unsorted) > 0:
        order[unsorted] = np.argsort(columns[unsorted], axis=1)
    return order
