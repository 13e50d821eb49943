"""Shaking up one node's rows, so that the subtree there grows back smaller or larger."""

import numpy as np

from ndse.methods.guided.draws import pick, pick_weighted, sign, some
from ndse.methods.guided.table import Parent, Table, deal_by


def shake_node(parent: Parent, rng: np.random.Generator) -> Table:
    return (_sharpen if rng.random() < 0.5 else _blur)(parent, rng)


def _sharpen(parent: Parent, rng: np.random.Generator) -> Table:
    """Within one node, reorder a column toward one class."""
    node = _some_node(parent, rng)
    rows, column = parent.rows_of(node), parent.tree.column[node]
    if column < 0 or rng.random() < 0.6:
        column = pick(rng, parent.width)
    values = parent.columns[column].copy()
    rows = rng.permutation(rows)
    ranks = values[rows].argsort(kind="stable").argsort() / len(rows)
    members = parent.y[rows] == parent.y[rows[0]]
    # Mostly the way that it leans already. The other way adds structure without adding information.
    lean = sign(rng, 0.75) * (1 if (ranks - 0.5) @ members > 0 else -1)
    deal_by(values, rows, ranks + lean * 10 ** rng.uniform(-1.3, 0.1) * members)
    return parent.with_column(column, values)


def _blur(parent: Parent, rng: np.random.Generator) -> Table:
    """Within one node, shuffle some rows' labels, or their values in the column that it splits on."""
    node = _some_node(parent, rng)
    rows, column = rng.permutation(parent.rows_of(node)), parent.tree.column[node]
    rows = rows[: 1 + some(rng, len(rows) - 1)]
    sources = np.concatenate([rows[1:], rows[:1]])
    if column < 0 or rng.random() < 0.5:
        y = parent.y.copy()
        y[rows] = y[sources]
        return parent.with_labels(y)
    values = parent.columns[column].copy()
    values[rows] = values[sources]
    return parent.with_column(column, values)


def _some_node(parent: Parent, rng: np.random.Generator) -> int:
    """An inner node, larger ones more often. A tree that is one leaf gives that."""
    return pick_weighted(rng, np.sqrt(parent.tree.size) * (parent.tree.column >= 0))
