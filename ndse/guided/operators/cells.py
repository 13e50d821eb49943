"""Operators that move cells to other values of their column, each move chosen for its first-order effect."""

import numpy as np

from metafeatures.kernels.information import bin_count
from ndse.core.dataset import Floats
from ndse.guided.candidate import Candidate, Parent, decimals, strata
from ndse.guided.draws import pick, picks, some
from ndse.guided.nominal import on_encoded
from ndse.guided.operator import Operator
from ndse.guided.operators.cell_moves import MOVED, keep_inside_leaves, make_helpful_moves, pairs_near
from ndse.guided.operators.slopes import SMOOTH, slopes
from ndse.guided.plausibility import rank_quantiles
from ndse.guided.quantities import COR_MEAN, COR_SD, SIGNED_COR

_TRIES_A_MOVE, _SWAP_CHANCE, _SHORTEST_REACH = 32, 0.4, 0.1
_OFFERED_TRADES = 8
# A rise of 1 in the draft's surprise must bring the table so many sigmas nearer to its target.
_LEAST_TOLL, _MOST_TOLL = 1.3, 13.0


def relevel(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Move cells to other values of their column, or trade two, which shifts its correlations, information and shape.

    A move must gain enough to pay for taking its cell away from the draft. One that takes it back may lose a little.
    """
    column = pick(rng, parent.width)
    if parent.information is not None and rng.random() < 0.25:
        column = int(parent.information.argmax())
    values, draft, (spans, levels) = parent.columns[column].copy(), parent.draft, parent.ties(column)
    reach = max(_SHORTEST_REACH ** rng.random(), 2 / levels)
    swap = rng.random() < _SWAP_CHANCE or parent.is_even(column)
    draws = rng.random((_TRIES_A_MOVE * some(rng, parent.rows / 4), 2))
    pairs = pairs_near(draft.ranks[column], parent.order[column], reach, draws)
    # Mostly every row stays in its leaf, which gives the tree a good chance to stand.
    if parent.tree is not None and rng.random() < 0.7:
        keep_inside_leaves(pairs, swap, values, column, parent.tree.nodes, parent.tree.rows)
    toll = _LEAST_TOLL * (_MOST_TOLL / _LEAST_TOLL) ** rng.random() * float(draft.precisions[column]) / draft.ranks.size
    moves = make_helpful_moves(
        values,
        parent.unit[column],
        spans,
        slopes(parent.unit, parent.correlation, column),
        strata(parent.y),
        (bin_count(parent.rows), len(parent.class_counts), parent.width),
        pairs,
        swap,
        parent.needs.change[:MOVED].copy(),
        parent.needs.weight,
        _lead(parent, column),
        draft.ranks[column],
        rank_quantiles(parent.rows),
        toll,
    )
    if not moves:
        return None
    return parent.with_column(column, values if swap else _without_new_ties(parent, column, values))


def _without_new_ties(parent: Parent, column: int, values: Floats) -> Floats:
    """In a column of many values, a cell that took a value which only one row had stops just short of it."""
    if not parent.is_fine(column):
        return values
    before, ordered = parent.columns[column], parent.sorted(column)
    moved = np.flatnonzero(values != before)
    first, after = ordered.searchsorted(values[moved]), ordered.searchsorted(values[moved], "right")
    neighbours = ordered[np.where(values[moved] > before[moved], first - 1, after)]
    between = ((values[moved] + neighbours) / 2).round(decimals(parent.rows))
    values[moved] = np.where(after - first == 1, between, values[moved])
    return values


def _lead(parent: Parent, column: int) -> float:
    """The column's information less the best other column's."""
    if parent.information is None:
        return -np.inf
    rivals = parent.information.tolist()
    return float(rivals.pop(column) - max(rivals, default=-1))


def trade_levels(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Let the rows of two levels trade values. Rows that were alike stay so, as repeated measurements must."""
    column, needs = pick(rng, parent.width), parent.needs
    if column >= parent.numeric or parent.levels(column) == 2 or parent.is_fine(column):
        return None
    values, unit, pairs = parent.columns[column], parent.unit[column], picks(rng, parent.rows, (2, _OFFERED_TRADES))
    sides = 1.0 * (values == values[pairs[0], None]) - (values == values[pairs[1], None])
    steps = sides @ slopes(parent.unit, parent.correlation, column).T * np.diff(unit[pairs], axis=0).T
    losses = (steps * (steps - 2 * needs.change[:SMOOTH])).dot(needs.weight[:SMOOTH])
    if not losses[best := losses.argmin()] < 0:
        return None
    one, other = values[pairs[:, best]]
    return parent.with_column(column, np.where(values == one, other, np.where(values == other, one, values)))


OPERATORS = (
    Operator(on_encoded(relevel), moves=range(MOVED)),
    Operator(trade_levels, moves=(COR_MEAN, COR_SD, SIGNED_COR), reads=["no_units"]),
)
