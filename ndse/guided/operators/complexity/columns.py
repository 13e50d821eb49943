"""Operators on whole columns: their units, which only t4 reads, and how they depend on each other."""

import numpy as np

from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick
from ndse.guided.operator import Operator
from ndse.guided.operators.complexity.steps import direction, tidied

_WIDEST_RATIO = 1e4
_OF_FLATTENING = {"cls_coef": -1, "n2.mean": -0.3, "t1": -1, "t4": -1}


def spread_units(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Make the columns' scales more alike, so that more components are needed, or let a few of them dominate."""
    surplus = -parent.wanted("t4") * parent.width
    if abs(surplus) <= 0.5:
        return None
    sizes = np.log(parent.columns.std(axis=1))
    strength = min(abs(surplus) / parent.width * 4, 1) * 10 ** rng.uniform(-0.7, 0.2)
    if surplus > 0:
        kept = round(parent.goals.value("t4", 0) * parent.width * rng.uniform(0.6, 1.2))
        changes = strength * (np.argsort(-sizes).argsort() < max(kept, 1))
    elif rng.random() < 0.5:
        changes = min(strength, 1) * (sizes.max() - sizes)
    else:
        # Columns that repeat others add to components that are large already.
        changes = min(strength, 1) * -np.log(np.square(parent.correlation).sum(axis=1))
    if np.ptp(sizes + changes) > np.log(_WIDEST_RATIO):
        return None
    changes -= (sizes + changes).min()
    return parent.with_columns(tidied(parent.columns * np.exp(changes)[:, None]))


def flatten(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Reorder a column towards what the others predict of it, which lowers the table's dimension, or away."""
    column = pick(rng, parent.width)
    predicted = (parent.correlation[column] * (np.arange(parent.width) != column)) @ parent.unit
    share = direction(parent, _OF_FLATTENING, rng) * 10 ** rng.uniform(-1.3, -0.2)
    return parent.with_order(column, parent.unit[column] + share * predicted / (np.linalg.norm(predicted) + 1e-300))


OPERATORS = (
    Operator(spread_units, moves=["t4"]),
    Operator(flatten, moves=[*_OF_FLATTENING, "f1.mean"]),
)
