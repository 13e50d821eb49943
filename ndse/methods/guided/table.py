"""The guided method's genome, and what its operators may know about one."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from metafeatures.arrays import Indices
from metafeatures.kernels.tree import SIZE, START, Tree
from ndse.core.dataset import Floats, Ints
from ndse.methods.guided.quantities import Needs


class Table(NamedTuple):
    """A dataset, stored as (columns, rows). `origin` is what made it, which learns from its score."""

    columns: Floats
    y: Ints
    origin: Any = None


class Parent:
    """A table about to be mutated. Facts come from its measurement where there is one, and are worked out once."""

    def __init__(self, table: Table, needs: Needs, details: Any) -> None:
        self.table, self.needs = table, needs
        self.columns, self.y = table.columns, table.y
        self.width, self.rows = table.columns.shape
        self._details = details
        self.tree: Any = _as_core_tree(getattr(details, "tree", None))
        self.is_pruned = self.tree is not getattr(details, "tree", None)
        self.information: Floats | None = getattr(details, "information", None)
        self.standings: Any = getattr(details, "standings", None)

    @property
    def point_rows(self) -> Ints:
        """The rows that `standings` describe."""
        return np.asarray(self._details.points.rows)

    def with_columns(self, columns: Floats) -> Table:
        return Table(columns, self.y)

    def with_column(self, column: int | Ints, values: Floats) -> Table:
        columns = self.columns.copy()
        columns[column] = values
        return Table(columns, self.y)

    def with_labels(self, y: Ints) -> Table:
        return Table(self.columns, y)

    @cached_property
    def order(self) -> Indices:
        """The rows that sort each column. Tied rows come in no particular order."""
        if hasattr(self._details, "order"):
            return np.asarray(self._details.order)
        return np.argsort(self.columns).astype(np.uint32)

    def sorted(self, column: int) -> Floats:
        return self.columns[column].take(self.order[column])

    def rank_scores(self, column: int) -> Floats:
        """A column's ranks, spread evenly with mean 0 and sd 1. Tied rows share one."""
        ordered, values = self.sorted(column), self.columns[column]
        return ((ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / self.rows - 1) * 3**0.5

    def levels(self, column: int) -> int:
        """The number of different values in a column."""
        values = self.sorted(column)
        return int(np.count_nonzero(values[1:] > values[:-1])) + 1

    @cached_property
    def unit(self) -> Floats:
        """Each column centred, and scaled to length 1."""
        if hasattr(self._details, "unit"):
            return np.asarray(self._details.unit)
        centred = self.columns - self.columns.mean(axis=1, keepdims=True)
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    @cached_property
    def correlation(self) -> Floats:
        if hasattr(self._details, "correlation"):
            return np.asarray(self._details.correlation)
        return self.unit @ self.unit.T

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(self.y)

    def rows_of(self, node: int) -> Ints:
        start = self.tree.nodes[START, node]
        return np.asarray(self.tree.rows[start : start + self.tree.nodes[SIZE, node]], np.int64)


def _as_core_tree(tree: Any) -> Any:
    """Another feature set's tree has the same properties, but kernels read them from one array."""
    if tree is None or isinstance(tree, Tree):
        return tree
    nodes = np.array([tree.column, tree.parent, tree.right, tree.depth, tree.label, tree.size, tree.start], np.int64)
    return Tree(nodes, np.array(tree.rows, np.uint32), np.zeros(nodes.shape[1]))


def decimals(rows: int) -> int:
    """Decimal places that keep a column of unit spread tidy, and its rows apart."""
    return 3 if rows <= 100 else 4 if rows <= 3000 else 5


def deal_by(values: Floats, rows: Ints, keys: Floats) -> None:
    """Rearrange ``values[rows]`` in place so that they rise with `keys`."""
    values[rows[np.argsort(keys, kind="stable")]] = np.sort(values[rows])
