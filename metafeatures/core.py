"""The `core` set: 29 pymfe features, computed by compiled kernels."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from metafeatures.arrays import Flags, Floats, Indices, Ints
from metafeatures.kernels.changes import changed_columns, mend_order, same_ranks
from metafeatures.kernels.information import bin_count, information_features, update_information
from metafeatures.kernels.sorting import count_classes, rough_order
from metafeatures.kernels.statistical import statistical_features, update_statistics
from metafeatures.kernels.tree import Tree, grow_tree
from metafeatures.kernels.tree_shape import tree_features
from metafeatures.names import CORE

_FIRST_MEASURED, _SKEWNESS = list(CORE).index("nr_bin"), list(CORE).index("skewness.mean")


@dataclass(slots=True, eq=False)
class Measurement:
    """The `core` vector of a table, with everything that was worked out on the way.

    `columns`, `order` and `unit` are (columns, rows): the values, the rows that sort each
    column, and the values centred and scaled to length 1. `correlation` is signed.
    """

    values: Floats
    columns: Floats
    y: Indices
    order: Indices
    unit: Floats
    correlation: Floats
    skewness: Floats
    kurtosis: Floats
    entropy: Floats
    information: Floats
    binary: Flags
    tree: Tree


class CoreExtractor:
    """pymfe's values for the `core` set, without pymfe.

    Parameters
    ----------
    tree_seed : int
        pymfe's ``random_state``, which breaks ties between columns in the decision tree.
    """

    set_name = "core"
    names = tuple(CORE)
    groups = tuple(CORE.values())

    def __init__(self, *, tree_seed: int = 0) -> None:
        self.tree_seed = tree_seed

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Floats:
        return self.measure(X, y).values

    def measure(self, X: ArrayLike, y: ArrayLike) -> Measurement:
        """The vector and its parts."""
        return _measure(*_kernel_inputs(X, y), self.tree_seed)

    def tracker(self) -> "Tracker":
        """A `measure` for one search, which reuses what a table shares with the ones before it."""
        return Tracker(self.tree_seed)


class Tracker:
    """Measures only what changed, with the same bits as a fresh measurement.

    A local search's next table is a variation of its last one or of that one's parent,
    so those two are kept. Their arrays must not be written to afterwards.
    """

    def __init__(self, tree_seed: int) -> None:
        self._tree_seed = tree_seed
        self._recent: tuple[Measurement, ...] = ()

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Measurement:
        columns, codes, class_counts = _kernel_inputs(X, y)
        base, changed = None, None
        for earlier in self._recent:
            if earlier.columns.shape == columns.shape:
                differing = changed_columns(columns, earlier.columns)
                if changed is None or len(differing) < len(changed):
                    base, changed = earlier, differing
        measurement = _measure(columns, codes, class_counts, self._tree_seed, base, changed)
        self._recent = (measurement,) if base is None else (base, measurement)
        return measurement


def _kernel_inputs(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Indices, Ints]:
    """One layout and type for every input, so that each kernel is compiled once. Kernels check no bounds."""
    columns, labels = np.ascontiguousarray(np.asarray(X, dtype=np.float64).T).view(), np.asarray(y)
    if columns.ndim != 2 or columns.size == 0 or labels.shape != columns.shape[1:]:
        raise ValueError(f"X must be (rows, columns) and y (rows,), not {columns.T.shape} and {labels.shape}.")
    columns.setflags(write=False)
    if labels.dtype == np.int64:
        # The copy gives read-only and strided labels the one type that is compiled.
        class_counts = count_classes(labels.copy())
        if len(class_counts) > 0:
            return columns, labels.astype(np.uint32), class_counts
    _, codes, class_counts = np.unique(labels, return_inverse=True, return_counts=True)
    return columns, codes.astype(np.uint32), class_counts


def _measure(
    columns: Floats,
    y: Indices,
    class_counts: Ints,
    tree_seed: int,
    base: Measurement | None = None,
    changed: Ints | None = None,
) -> Measurement:
    """Measure a table, taking from `base` whatever the `changed` columns and the labels leave valid."""
    width, rows = columns.shape
    if base is None or changed is None or (len(changed) == width > 2 and y.tobytes() != base.y.tobytes()):
        changed = relabelled = np.arange(width)
        order, tree = _sorted_rows(columns), None
        unit, correlation = np.empty((width, rows)), np.empty((width, width))
        skewness, kurtosis, entropy, information = np.empty((4, width))
        binary = np.empty(width, np.bool_)
    else:
        same_labels = y.tobytes() == base.y.tobytes()
        relabelled = changed if same_labels else np.arange(width)
        if same_ranks(columns, base.columns, base.order, changed):
            order, tree = base.order, base.tree if same_labels else None
        else:
            order, tree = _sort_again(columns, base.order, changed), None
        unit, correlation, binary = base.unit.copy(), base.correlation.copy(), base.binary.copy()
        skewness, kurtosis = base.skewness.copy(), base.kurtosis.copy()
        entropy, information = base.entropy.copy(), base.information.copy()

    update_statistics(columns, changed, unit, skewness, kurtosis, correlation)
    update_information(columns, order, y, class_counts, bin_count(rows), relabelled, entropy, information, binary)
    if tree is None:
        tree = grow_tree(columns, order, y, len(class_counts), tree_seed)
    values = np.array(
        (
            rows,
            width,
            np.count_nonzero(binary),
            *statistical_features(skewness, kurtosis, correlation),
            *information_features(class_counts, rows, entropy, information),
            *tree_features(tree.nodes, tree.gain, width, len(class_counts)),
        ),
        dtype=np.float64,
    )
    # A gap or an infinity makes a column's moments NaN, and leaves its order meaningless.
    if math.isnan(values[_SKEWNESS]) and not np.isfinite(columns).all():
        values[_FIRST_MEASURED:] = np.nan
    return Measurement(
        values, columns, y, order, unit, correlation, skewness, kurtosis, entropy, information, binary, tree
    )


def _sorted_rows(columns: Floats) -> Indices:
    order = rough_order(columns)
    unsorted = mend_order(columns, order, np.arange(len(columns)))
    if len(unsorted) > 0:
        order[unsorted] = np.argsort(columns[unsorted], axis=1)
    return order


def _sort_again(columns: Floats, before: Indices, changed: Ints) -> Indices:
    order = before.copy()
    for column in mend_order(columns, order, changed).tolist():
        order[column] = columns[column].argsort()
    return order
