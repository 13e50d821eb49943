"""Operators on the ends of the columns. The stretch of a column that holds one class only decides f2, f3 and f4."""

import numpy as np

from ndse.core.dataset import Ints
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick_weighted, some
from ndse.guided.operator import Operator
from ndse.guided.operators.complexity.steps import direction, tidied


def _pure_runs(parent: Parent) -> Ints:
    """How many rows of one class each column starts with, and ends with, (columns, 2)."""
    labels = parent.y.take(parent.order)
    return np.column_stack([(side != side[:, :1]).argmax(axis=1) for side in (labels, labels[:, ::-1])])


def _from_end(parent: Parent, end: int) -> tuple[int, Ints]:
    """The column of an end, and its rows from that end inwards."""
    return end // 2, parent.order[end // 2, :: -1 if end % 2 else 1].astype(np.int64)


def purify_end(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Lengthen the run of one class at the end of a column, or cut it short. The column keeps its values."""
    runs, wants_overlap = _pure_runs(parent), direction(parent, {"f3.mean": 1, "f4.mean": 1}, rng) > 0
    # f3 reads only the column with the longest runs, and f4 all of them.
    by_best = rng.random() < 0.5
    weights = (runs + 0.3) * (runs.sum(axis=1) == runs.sum(axis=1).max() if by_best else np.ones(parent.width))[:, None]
    end = pick_weighted(rng, weights.ravel())
    (column, rows), run = _from_end(parent, end), int(runs.flat[end])
    miss = abs(parent.wanted("f3.mean" if by_best else "f4.mean"))
    count, values = some(rng, miss * parent.rows + 1), parent.columns[column].copy()
    is_own = parent.y[rows] == parent.y[rows[0]]
    if wants_overlap:
        outer, inner = np.array([max(run - count, 0)]), np.array([run])
    else:
        outer = np.flatnonzero(~is_own[: run + count])
        inner = run + count + np.flatnonzero(is_own[run + count :])[: len(outer)]
        outer = outer[: len(inner)]
    values[rows[outer]], values[rows[inner]] = values[rows[inner]], values[rows[outer]]
    return parent.with_column(column, values)


def stretch_ends(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Stretch or squeeze the runs of one class at the ends of some columns. Every row keeps its rank."""
    runs, columns = _pure_runs(parent).ravel(), parent.columns.copy()
    factor = np.exp(-direction(parent, {"f2.mean": 1}, rng) * 10 ** rng.uniform(-1.2, 0.2))
    for end in rng.permutation(len(runs))[: some(rng, len(runs))].tolist():
        column, rows = _from_end(parent, end)
        pure, edge = rows[: runs[end]], columns[column, rows[runs[end]]]
        columns[column, pure] = edge + factor * (columns[column, pure] - edge)
    return parent.with_columns(np.where(columns == parent.columns, columns, tidied(columns)))


def cap_ends(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Give some columns a floor or a ceiling that two classes reach, or let one row pass it."""
    runs, columns = _pure_runs(parent).ravel(), parent.columns.copy()
    wants_overlap = direction(parent, {"f2.mean": 1, "f3.mean": 0.1, "f4.mean": 0.3}, rng) > 0
    for end in rng.permutation(len(runs))[: some(rng, len(runs))].tolist():
        column, rows = _from_end(parent, end)
        if wants_overlap:
            columns[column, rows[: runs[end]]] = columns[column, rows[runs[end]]]
        else:
            columns[column, rows[0]] += (columns[column, rows[0]] - columns[column, rows[-1]]) * 0.2 * rng.random()
    return parent.with_columns(np.where(columns == parent.columns, columns, tidied(columns)))


OPERATORS = (
    Operator(purify_end, moves=["f3.mean", "f4.mean"], tasks=["classification"]),
    Operator(stretch_ends, moves=["f2.mean"], tasks=["classification"]),
    Operator(cap_ends, moves=["f2.mean", "f3.mean", "f4.mean"], tasks=["classification"]),
)
