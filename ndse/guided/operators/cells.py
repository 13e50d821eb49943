"""The operator that changes single values within a column, each move chosen for its first-order effect."""

import numpy as np

from metafeatures.kernels.information import bin_count
from ndse.guided.candidate import Candidate, Parent, strata
from ndse.guided.draws import pick, picks, some
from ndse.guided.nominal import on_encoded
from ndse.guided.operator import Operator
from ndse.guided.operators.cell_moves import MOVED, keep_inside_leaves, make_helpful_moves
from ndse.guided.operators.slopes import slopes

_TRIES_A_MOVE = 8


def relevel(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Give cells another of their column's values, which shifts its correlations, information, entropy and moments."""
    column = pick(rng, parent.width)
    if parent.information is not None and rng.random() < 0.25:
        column = int(parent.information.argmax())
    values, tries = parent.columns[column].copy(), _TRIES_A_MOVE * some(rng, parent.rows / 4)
    pairs = picks(rng, parent.rows, (2, tries))
    # Mostly every row stays in its leaf, which gives the tree a good chance to stand.
    if parent.tree is not None and rng.random() < 0.7:
        keep_inside_leaves(pairs, False, values, column, parent.tree.nodes, parent.tree.rows)
    moves = make_helpful_moves(
        values,
        parent.unit[column],
        parent.order[column],
        slopes(parent.unit, parent.correlation, column),
        strata(parent.y),
        (bin_count(parent.rows), len(parent.class_counts), parent.width),
        pairs,
        parent.needs.change[:MOVED].copy(),
        parent.needs.weight,
        _lead(parent, column),
    )
    return parent.with_column(column, values) if moves else None


def _lead(parent: Parent, column: int) -> float:
    """The column's information less the best other column's."""
    if parent.information is None:
        return -np.inf
    rivals = parent.information.tolist()
    return float(rivals.pop(column) - max(rivals, default=-1))


OPERATORS = (Operator(on_encoded(relevel), moves=range(MOVED)),)
