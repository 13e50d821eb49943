"""Carrying out planned edits of the parent's measured tree, by changing the rows of a node or two."""

import numpy as np

from metafeatures.arrays import Indices
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.tree import COLUMN, DEPTH, PARENT, SIZE, START
from ndse.core.dataset import Floats, Ints
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent, arrange_by, decimals
from ndse.guided.draws import pick, pick_weighted, sign
from ndse.guided.nominal import on_encoded
from ndse.guided.operator import Operator
from ndse.guided.operators import tree_plans
from ndse.guided.operators.tree_plans import COLLAPSE, REASSIGN, REMOVE, SPLIT, TRANSFER
from ndse.guided.ties import tie_spans

_MIX = [SPLIT, SPLIT, SPLIT, COLLAPSE, COLLAPSE, REMOVE, REMOVE, REASSIGN, TRANSFER] * 3
# These two keep the shape of the tree, and so most often turn out as planned.
_GENTLE = [REASSIGN, TRANSFER] * 8
_GENTLE_CHANCE, _EVICT_CHANCE = 0.35, 0.3
# Pruning removes a new leaf of fewer rows.
_SURVIVING = 2
# An edit that promises to be worse than this, relatively, is seldom worth an evaluation.
_TOLERATED_LOSS = 0.1


def edit_tree(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Make the most promising of some random edits."""
    offered, needs = _GENTLE if rng.random() < _GENTLE_CHANCE else _MIX[pick(rng, 9) :], parent.needs
    kinds = np.array(offered[: 2 + pick(rng, 14)])
    edit, promised = tree_plans.plan(
        parent.tree.nodes,
        parent.y.take(parent.tree.rows),
        len(parent.class_counts),
        kinds,
        rng.random((len(kinds), 4)),
        parent.width,
        needs.change,
        needs.weight,
    )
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
            self.y[self._one_end(rows, column, count)] = label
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
        """Change only the cells that keep `rows` out of `leaf`, to values like those of the leaf's own rows."""
        parent, (nodes, members, _) = self._parent, self._tree
        draws, scale = self._rng.random((nodes[DEPTH, leaf], len(rows), 2)), 10.0 ** decimals(parent.rows)
        _pass_barriers(nodes, members, parent.context.columns, parent.order, self.columns, rows, leaf, draws, scale)


@kernel
def _pass_barriers(
    nodes: Ints,
    members: Indices,
    grown_on: Floats,
    order: Indices,
    columns: Floats,
    rows: Ints,
    leaf: int,
    draws: Floats,
    scale: float,
) -> None:
    """At each split above `leaf`, give the rows that it turns away the values of residents that `draws` pick."""
    node, first, residents = leaf, nodes[START, leaf], nodes[SIZE, leaf]
    for level in range(len(draws)):
        above = nodes[PARENT, node]
        column, outwards = nodes[COLUMN, above], 1.0 if node == above + 1 else -1.0
        edge = _outermost(grown_on, column, members, nodes[START, node], nodes[SIZE, node], outwards)
        levels = 0
        for place in range(len(rows)):
            if outwards * columns[column, rows[place]] > edge:
                # A fine column gets new values, and a coarse one no new levels. Most splits need no count.
                levels = levels or tie_spans(grown_on[column], order[column])[1]
                is_fine = levels > max(len(members) // 2, 2)
                one = columns[column, members[first + int(draws[level, place, 0] * residents)]]
                other = columns[column, members[first + int(draws[level, place, 1] * residents)]]
                columns[column, rows[place]] = np.rint((one + other) / 2 * scale) / scale if is_fine else one
        node = above


@lean_kernel
def _outermost(columns: Floats, column: int, members: Indices, start: int, size: int, outwards: float) -> float:
    edge = -np.inf
    for place in range(start, start + size):
        edge = max(edge, outwards * columns[column, members[place]])
    return edge


OPERATORS = (Operator(on_encoded(edit_tree), moves=(*range(q.LEAVES, q.COUNT), "tree"), reads=["tree"]),)
