"""Operators that change single values within a column, each move chosen for its first-order effect."""

import numpy as np

from metafeatures.kernels.information import bin_count
from ndse.core.dataset import Floats
from ndse.methods.guided.cell_moves import MOVED, keep_inside_leaves, make_helpful_moves
from ndse.methods.guided.draws import pick, picks, some
from ndse.methods.guided.quantities import INFORMATION
from ndse.methods.guided.slopes import slopes
from ndse.methods.guided.table import Parent, Table

_TRIES_A_MOVE = 8
_PARTNERS = 2


def relevel(parent: Parent, rng: np.random.Generator) -> Table | None:
    """Give cells another of their column's values, which shifts its correlations, information, entropy and moments."""
    column = pick(rng, parent.width)
    if parent.information is not None and rng.random() < 0.25:
        column = int(parent.information.argmax())
    columns, change = parent.columns.copy(), parent.needs.change[:MOVED].copy()
    moves = _move_cells(parent, columns, column, some(rng, parent.rows / 4), change, parent.needs.weight, rng)
    return parent.with_columns(columns) if moves else None


def trade(parent: Parent, rng: np.random.Generator) -> Table | None:
    """Move information between the most telling column and others, where the mean leaves no room to change one."""
    if parent.information is None:
        return None
    top, weight = int(parent.information.argmax()), parent.needs.weight
    columns, change = parent.columns.copy(), parent.needs.change[:MOVED].copy()
    heedless_of_mean = weight * (np.arange(len(weight)) != INFORMATION)
    if not _move_cells(parent, columns, top, some(rng, parent.rows / 25), change, heedless_of_mean, rng):
        return None
    for column in set(picks(rng, parent.width, _PARTNERS).tolist()) - {top}:
        _move_cells(parent, columns, column, parent.rows // 8 + 1, change, weight, rng)
    return parent.with_columns(columns)


def _move_cells(
    parent: Parent, columns: Floats, column: int, size: int, change: Floats, weight: Floats, rng: np.random.Generator
) -> int:
    """Try about `size` moves in one of `columns`, take their effect off `change`, and return how many were made."""
    pairs = picks(rng, parent.rows, (2, _TRIES_A_MOVE * size))
    # Mostly every row stays in its leaf, which gives the tree a good chance to stand.
    if parent.tree is not None and rng.random() < 0.7:
        keep_inside_leaves(pairs, False, columns[column], column, parent.tree.nodes, parent.tree.rows)
    return make_helpful_moves(
        columns[column],
        parent.unit[column],
        parent.order[column],
        slopes(parent.unit, parent.correlation, column),
        parent.y,
        (bin_count(parent.rows), len(parent.class_counts), parent.width),
        pairs,
        change,
        weight,
        _lead(parent, column),
    )


def _lead(parent: Parent, column: int) -> float:
    """The column's information less the best other column's."""
    if parent.information is None:
        return -np.inf
    rivals = parent.information.tolist()
    return float(rivals.pop(column) - max(rivals, default=-1))
