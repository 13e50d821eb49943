"""Operators that move single values within a column, each move chosen for its first-order effect."""

import numpy as np

from metafeatures.kernels.information import bin_count
from ndse.core.dataset import Floats, Ints
from ndse.methods.guided.cell_moves import MOVED, keep_inside_leaves, make_helpful_moves
from ndse.methods.guided.draws import pick, picks, some
from ndse.methods.guided.slopes import slopes
from ndse.methods.guided.table import Parent, Table

_TRIES_A_MOVE = 8


def swap_in_leaves(parent: Parent, rng: np.random.Generator) -> Table | None:
    """Swap values between rows of one leaf. In pure leaves no split's gain changes, and so neither does the tree."""
    tree, columns, change = parent.tree, parent.columns.copy(), parent.needs.change[:MOVED].copy()
    leaves = np.flatnonzero(tree.column < 0)
    leaf_at = np.repeat(leaves, tree.size[leaves])
    moves = 0
    for column in rng.permutation(parent.width)[: some(rng, 4)]:
        first = picks(rng, parent.rows, _TRIES_A_MOVE * some(rng, parent.rows / 4))
        leaf = leaf_at[first]
        second = tree.start[leaf] + picks(rng, tree.size[leaf], len(first))
        moves += _steer(
            parent, columns, column, tree.rows[[first, second]].astype(np.int64), change, swap=True
        )
    return parent.with_columns(columns) if moves else None


def swap_values(parent: Parent, rng: np.random.Generator) -> Table | None:
    """Swap values between any rows, which changes a column's correlations and information but not its shape."""
    return _move_cells(parent, rng, swap=True)


def relevel(parent: Parent, rng: np.random.Generator) -> Table | None:
    """Give cells another of their column's values, which also shifts its entropy and moments."""
    return _move_cells(parent, rng, swap=False)


def _move_cells(parent: Parent, rng: np.random.Generator, *, swap: bool) -> Table | None:
    column = pick(rng, parent.width)
    if parent.information is not None and rng.random() < 0.25:
        column = int(parent.information.argmax())
    pairs = picks(rng, parent.rows, (2, _TRIES_A_MOVE * some(rng, parent.rows / 4)))
    columns = parent.columns.copy()
    # Mostly every row stays in its leaf, which gives the tree a good chance to stand.
    if parent.tree is not None and rng.random() < 0.7:
        keep_inside_leaves(pairs, swap, columns[column], column, parent.tree.nodes, parent.tree.rows)
    moves = _steer(parent, columns, column, pairs, parent.needs.change[:MOVED].copy(), swap=swap)
    return parent.with_columns(columns) if moves else None


def _steer(parent: Parent, columns: Floats, column: int, pairs: Ints, change: Floats, *, swap: bool) -> int:
    """Make those of the proposed moves that help, and count them. `columns` and `change` are updated in place."""
    lead = -np.inf
    if parent.information is not None:
        rivals = parent.information.tolist()
        lead = rivals.pop(column) - max(rivals, default=-1)
    return make_helpful_moves(
        columns[column],
        parent.unit[column],
        parent.order[column],
        slopes(parent.unit, parent.correlation, column),
        parent.y,
        (bin_count(parent.rows), len(parent.class_counts), parent.width),
        pairs,
        swap,
        change,
        parent.needs.weight,
        lead,
    )
