"""Carrying out planned edits of the parent's measured tree, by changing the rows of a node or two."""

import numpy as np

from ndse.core.dataset import Ints
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent, arrange_by, decimals
from ndse.guided.draws import pick, pick_weighted, picks, sign
from ndse.guided.nominal import on_encoded
from ndse.guided.operator import Operator
from ndse.guided.operators.tree_plans import COLLAPSE, REASSIGN, REMOVE, SPLIT, TRANSFER, plan

_MIX = np.tile([SPLIT, COLLAPSE, REMOVE, REASSIGN, TRANSFER, SPLIT, COLLAPSE, REMOVE, SPLIT], 5)
# These two keep the shape of the tree, and so most often turn out as planned.
_GENTLE = np.tile([REASSIGN, TRANSFER], 22)
_GENTLE_CHANCE, _EVICT_CHANCE, _SHELTER_CHANCE = 0.25, 0.55, 0.7
# Pruning removes a new leaf of fewer rows.
_SURVIVING = 2
# An edit that promises to be worse than this, relatively, is seldom worth an evaluation.
_TOLERATED_LOSS = 0.02


def edit_tree(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Make the most promising of some random edits."""
    kinds = (_GENTLE if rng.random() < _GENTLE_CHANCE else _MIX)[: 6 + pick(rng, 40)]
    (nodes, rows, gains), needs, draws = parent.tree, parent.needs, rng.random((len(kinds), 4))
    columns, classes = parent.context.columns, len(parent.class_counts)
    edit, promised = plan(nodes, rows, gains, columns, classes, kinds, draws, needs.change, needs.weight)
    if promised > needs.tree_cost * (1 + _TOLERATED_LOSS * rng.exponential()):
        return None
    editor = Editor(parent, rng)
    editor.carry_out(*edit.tolist())
    if parent.shape.fixed_class_counts:
        editor.restore_class_counts()
    return Candidate(editor.columns, editor.y)


class Editor:
    """A copy of the parent's table, and the edits of `tree_plans` as changes to it."""

    def __init__(self, parent: Parent, rng: np.random.Generator) -> None:
        self.columns, self.y = parent.columns.copy(), parent.y.copy()
        self._parent, self._tree, self._rng = parent, parent.tree, rng

    def carry_out(self, kind: int, node: int, column: int, label: int, count: int, other: int) -> None:
        rows = self._parent.rows_of(node)
        if kind == SPLIT:
            if self._parent.is_pruned:
                count = min(count + _SURVIVING + pick(self._rng, 3), len(rows) // 2)
            end = self._one_end(rows, column, count)
            self.y[end] = label
            # At the edge of their leaf, they would draw a cut above it past them.
            if self._rng.random() < _SHELTER_CHANCE:
                self._move_into(end, node)
                self.columns[column, end] = self._parent.columns[column, end]
        elif kind == REASSIGN:
            old = self._tree.column[node]
            arrange_by(self.columns[column], rows, self._parent.columns[old, rows] * sign(self._rng))
            arrange_by(self.columns[old], rows, self._parent.columns[column, rows])
        elif kind == TRANSFER:
            rows = self._rng.permutation(rows)[:count]
            self.y[rows] = self._tree.label[other]
            self._move_into(rows, other)
        elif self._rng.random() < _EVICT_CHANCE:
            self._evict(rows if kind == REMOVE else rows[self.y[rows] != self._tree.label[node]], node)
        elif kind == COLLAPSE:
            self.y[rows] = self._tree.label[node]
        else:
            above = self._tree.parent[node]
            self._relabel_as_predicted(rows, self._tree.right[above] if node == above + 1 else above + 1)

    def restore_class_counts(self) -> None:
        """Turn random rows of the classes that grew into rows of those that shrank, in leaves where they belong."""
        surplus = np.bincount(self.y, minlength=len(self._parent.class_counts)) - self._parent.class_counts
        untouched = self.y == self._parent.y
        for label in np.flatnonzero(surplus < 0):
            for giver in np.flatnonzero(surplus > 0):
                count = min(-surplus[label], surplus[giver])
                rows = self._rng.permutation(np.flatnonzero(untouched & (self.y == giver)))[:count]
                self.y[rows] = label
                self._evict(rows, None)
                surplus[label], surplus[giver] = surplus[label] + count, surplus[giver] - count

    def _one_end(self, rows: Ints, column: int, count: int) -> Ints:
        """About `count` rows that one cut in `column` parts from the rest, or as near to that as its ties allow."""
        values = self.columns[column, rows]
        ordered = np.sort(values)
        ends = rows[values <= ordered[count - 1]], rows[values >= ordered[-count]]
        chosen = ends[pick(self._rng, 2)] if len(ends[0]) == len(ends[1]) else min(ends, key=len)
        if len(chosen) > 2 * count or len(chosen) == len(rows):
            return self._rng.permutation(chosen)[:count]
        return chosen

    def _relabel_as_predicted(self, rows: Ints, node: int) -> None:
        """Give rows the classes that the subtree at `node` predicts for them."""
        waiting = [(node, rows)]
        while waiting:
            node, rows = waiting.pop()
            if self._tree.column[node] < 0:
                self.y[rows] = self._tree.label[node]
            elif len(rows) > 0:
                values = self._parent.columns[self._tree.column[node]]
                left = values[rows] <= values[self._parent.rows_of(node + 1)].max()
                waiting += [(node + 1, rows[left]), (self._tree.right[node], rows[~left])]

    def _evict(self, rows: Ints, node: int | None) -> None:
        """Move rows to leaves of their own classes: outside `node` and near it, or else to large ones."""
        tree = self._tree
        if node is None:
            appeal = tree.size**2.0
        else:
            outside = (tree.start < tree.start[node]) | (tree.start >= tree.start[node] + tree.size[node])
            appeal = outside / (1 + np.abs(np.arange(len(outside)) - node)) ** 2
        for label in sorted(set(self.y[rows].tolist())):
            homes = appeal * ((tree.column < 0) & (tree.label == label))
            if homes.any():
                self._move_into(rows[self.y[rows] == label], pick_weighted(self._rng, homes))

    def _move_into(self, rows: Ints, leaf: int) -> None:
        """In the columns that lead to `leaf`, give `rows` values like those of its own. No level is new."""
        parent, residents, tested = self._parent, self._parent.rows_of(leaf), self._tested_above(leaf)
        models = residents[picks(self._rng, len(residents), (2, len(tested), len(rows)))]
        one, other = parent.columns[tested, models]
        is_fine = np.array([parent.is_fine(column) for column in tested.ravel().tolist()], bool)[:, None]
        self.columns[tested, rows] = np.where(is_fine, ((one + other) / 2).round(decimals(parent.rows)), one)

    def _tested_above(self, node: int) -> Ints:
        """The columns of the splits on the way to a node, (columns, 1)."""
        above, columns, tested = self._tree.parent, self._tree.column, set()
        while (node := above[node]) >= 0:
            tested.add(columns[node])
        return np.array(sorted(tested), np.int64)[:, None]


OPERATORS = (Operator(on_encoded(edit_tree), moves=(*range(q.LEAVES, q.COUNT), "tree"), reads=["tree"]),)
