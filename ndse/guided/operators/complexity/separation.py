"""Operators on whole classes: where their means lie, and how well a hyperplane parts them."""

import numpy as np

from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, some
from ndse.guided.operator import Operator
from ndse.guided.operators.complexity.steps import direction, displaced, favoured, measured

_OF_SHIFTING = {"f1.mean": -1, "l2.mean": -0.7, "n1": -0.7, "n3.mean": -0.5, "density": -0.15, "lsc": -0.3}


def shift_class(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Move rows of one class towards the others or away, in some columns."""
    is_member = parent.y == parent.y[pick(rng, parent.rows)]
    gaps = parent.columns[:, is_member].mean(axis=1) - parent.columns[:, ~is_member].mean(axis=1)
    spreads = parent.columns.std(axis=1)
    gaps += 0.1 * np.sign(gaps) * spreads
    gaps[rng.permutation(parent.width)[some(rng, parent.width) :]] = 0
    rows = rng.permutation(np.flatnonzero(is_member))[: some(rng, int(is_member.sum()))]
    step = direction(parent, _OF_SHIFTING, rng) * 10 ** rng.uniform(-0.5, 0.5) / len(rows) ** 0.4
    return displaced(parent, rows, np.outer(gaps, np.full(len(rows), step)), rng)


def cross_plane(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Carry rows near the hyperplane across it: to their own side, or to the wrong one."""
    planes, weights = measured(parent, "hyperplanes"), np.zeros(parent.width)
    plane = planes[pick(rng, len(planes))]
    weights[: parent.numeric] = plane.weights[: parent.numeric]
    way, length = direction(parent, {"l2.mean": -1}, rng), np.linalg.norm(weights)
    places = np.flatnonzero(way * plane.margins < 0)
    if len(places) == 0 or length < 1e-9:
        return None
    count = some(rng, 2 * abs(parent.wanted("l2.mean")) * len(plane.rows) + 1)
    places = places[favoured(rng, -np.abs(plane.margins[places]), count)]
    rows = plane.rows[places]
    steps = way * np.minimum(np.abs(plane.margins[places]) / length + 0.5 * rng.random(), 3)
    steps *= np.where(parent.y[rows] == plane.positive, 1, -1)
    return displaced(parent, rows, np.outer(weights / length * parent.columns.std(axis=1), steps), rng)


OPERATORS = (
    Operator(shift_class, moves=list(_OF_SHIFTING), tasks=["classification"]),
    Operator(cross_plane, moves=["l2.mean"], reads=["hyperplanes"]),
)
