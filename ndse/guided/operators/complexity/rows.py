"""Operators that move rows among their neighbours."""

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import some
from ndse.guided.operator import Operator
from ndse.guided.operators.complexity.steps import direction, displaced, favoured, measured

_MOST_MOVED = 128
_OF_JOINING = {"n2.mean": -1, "t1": -1.5, "n3.mean": -0.5, "n1": -0.5}


def _towards(parent: Parent, rows: Ints, others: Ints, share: float | Floats, rng: np.random.Generator) -> Candidate:
    return displaced(parent, rows, share * (parent.columns[:, others] - parent.columns[:, rows]), rng)


def _some_rows(parent: Parent, rng: np.random.Generator) -> Ints:
    return rng.permutation(parent.rows)[: some(rng, min(parent.rows / 3, _MOST_MOVED))]


def join_friends(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Move rows towards their nearest friends, or away."""
    rows, share = _some_rows(parent, rng), direction(parent, _OF_JOINING, rng) * rng.uniform(0.1, 0.7)
    return _towards(parent, rows, measured(parent, "neighbours").friend[rows], share, rng)


def tip_neighbours(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Where a row's nearest friend and enemy are about as near, change which of them is the nearer."""
    found, way = measured(parent, "neighbours"), direction(parent, {"n3.mean": 1, "n1": 1}, rng)
    lead = way * (found.to_enemy - np.minimum(found.to_friend, 1)) / (found.to_enemy + found.to_friend + 1e-30)
    rows = np.flatnonzero(lead > 0)
    if len(rows) == 0:
        return None
    miss = max(abs(parent.wanted("n3.mean")), abs(parent.wanted("n1"))) * parent.rows
    rows = rows[favoured(rng, -lead[rows], some(rng, miss + 1))]
    others = (found.enemy if way > 0 else found.friend)[rows]
    return _towards(parent, rows, others, np.minimum(2 * lead[rows] + 0.2 * rng.random(), 0.8), rng)


def _local_means(parent: Parent, rows: Ints, count: int, kin: int) -> Floats:
    """The mean of each row's `count` nearest friends if `kin` is 1, enemies if it is -1, and rows if it is 0."""
    lengths = measured(parent, "distances").of(rows) - np.float32(2 * kin) * (parent.y[rows, None] == parent.y)
    near = lengths <= np.partition(lengths, count, axis=1)[:, count, None]
    return parent.columns @ (near / near.sum(axis=1, keepdims=True)).T


def _drift(parent: Parent, rows: Ints, kin: int, share: float, rng: np.random.Generator) -> Candidate:
    count = min(int(parent.rows * rng.uniform(0.04, 0.2)) + 1, parent.rows - 1)
    return displaced(parent, rows, share * (_local_means(parent, rows, count, kin) - parent.columns[:, rows]), rng)


def gather(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Draw rows towards the middle of the friends around them, which closes triangles, or push them out."""
    share = direction(parent, {"cls_coef": -1, "density": -0.05}, rng) * rng.uniform(0.1, 0.6)
    return _drift(parent, _some_rows(parent, rng), 1, share, rng)


def mingle(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Move rows towards the enemies around them, or away."""
    share = direction(parent, {"density": 0.1, "lsc": 0.2, "n1": 0.5, "n3.mean": 0.4}, rng) * rng.uniform(0.1, 0.6)
    return _drift(parent, _some_rows(parent, rng), -1, share, rng)


def draw_to_hubs(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Move rows of the leading class towards its best connected ones, or away."""
    scores = measured(parent, "hub_scores")
    rows = rng.permutation(np.flatnonzero(parent.y == parent.y[scores.argmax()]))
    rows = rows[favoured(rng, -scores[rows], some(rng, len(rows) / 3))]
    offsets = (parent.columns @ scores / scores.sum())[:, None] - parent.columns[:, rows]
    return displaced(parent, rows, direction(parent, {"hubs.mean": -1}, rng) * rng.uniform(0.1, 0.7) * offsets, rng)


OPERATORS = (
    Operator(join_friends, moves=list(_OF_JOINING), reads=["neighbours"]),
    Operator(tip_neighbours, moves=["n1", "n3.mean"], reads=["neighbours"]),
    Operator(gather, moves=["cls_coef", "density"], reads=["distances"], tasks=["classification"]),
    Operator(mingle, moves=["density", "lsc", "n1", "n3.mean"], reads=["distances"], tasks=["classification"]),
    Operator(draw_to_hubs, moves=["hubs.mean"], reads=["hub_scores"]),
)
