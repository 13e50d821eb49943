"""Operators that move the landmarkers: label noise and interactions."""

import numpy as np

from metafeatures.spec import CLASSIFICATION
from ndse.core.dataset import Floats, Ints
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, picks, sign, some
from ndse.guided.operator import Operator

_OFFERS = 60
# A label also sways the predictions of other rows, which adds to its direct effect.
_ECHO = 1.3
_LANDMARKS = slice(q.LANDMARKS.start, q.LANDMARKS.stop)


def relabel(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Add or remove label noise: swap the labels of the pairs of rows whose standings best meet the needs."""
    point_rows = parent.found["standings"].rows
    change, weight, y = parent.needs.change[_LANDMARKS], parent.needs.weight[_LANDMARKS], parent.y.copy()
    for _ in range(some(rng, parent.rows / 40)):
        points = picks(rng, len(point_rows), (2, _OFFERS))
        rows = point_rows[points]
        steps = _swap_effects(parent, points, y[rows])
        gains = weight @ (steps * (2 * change[:, None] - steps))
        best = gains.argmax()
        if gains[best] <= 0:
            break
        y[rows[:, best]], change = y[rows[::-1, best]], change - steps[:, best]
    return parent.with_labels(y)


def _swap_effects(parent: Parent, points: Ints, labels: Ints) -> Floats:
    """How each pair's swap would move each AUROC, which is linear in the standings of a class's rows."""
    counts, standings = parent.class_counts, parent.found["standings"].shares
    if len(counts) == 2:
        standings = np.concatenate([1 - standings, standings], axis=1)
    worth = _ECHO * parent.rows / (counts * (parent.rows - counts) * len(counts))
    return ((standings[:, labels, points[::-1]] - standings[:, labels, points]) * worth[labels]).sum(axis=1)


def interact(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Let a column follow another in one class and oppose it in the rest, or undo some of that.

    Values move only within a class. So the column's moments, entropy and information stay, and with them
    most of what Naive Bayes and the linear learner see, while the other learners gain or lose.
    """
    if parent.width < 2:
        return None
    column, other = _telling_pair(parent, rng)
    side = 2.0 * (parent.y == parent.y[pick(rng, parent.rows)]) - 1
    own, guide = parent.rank_scores(column), parent.rank_scores(other)
    pull = side * (guide if rng.random() < 0.6 else np.sin(guide * rng.uniform(1, 4) + rng.uniform(0, 2 * np.pi)))
    lean = (1 if own @ pull > 0 else -1) * _direction(parent, rng) * 10 ** rng.uniform(-1.5, 0)
    return parent.with_column(column, _within_classes(parent, column, own + lean * pull))


def _telling_pair(parent: Parent, rng: np.random.Generator) -> Ints:
    """Two columns, of which the informative ones are likelier."""
    information = parent.context.bins.information
    chances = np.maximum(information, 0) + 0.1 * information.max() + 1e-6
    return (rng.exponential(size=parent.width) / chances).argsort()[:2]


def _direction(parent: Parent, rng: np.random.Generator) -> int:
    """Mostly 1 if the learners that see several columns at once should gain, and -1 if they should lose."""
    change = parent.needs.change
    return sign(rng, 0.85 if change[q.RADIAL] + change[q.SHALLOW_TREE] + change[q.NEIGHBOURS] > 0 else 0.15)


def _within_classes(parent: Parent, column: int, keys: Floats) -> Floats:
    """A column with each class's values given to its rows in the order of `keys`."""
    values, arranged = parent.columns[column], np.empty(parent.rows)
    arranged[np.lexsort((keys, parent.y))] = values[np.lexsort((values, parent.y))]
    return arranged


OPERATORS = (
    Operator(relabel, moves=q.LANDMARKS, reads=["standings"]),
    Operator(interact, moves=(q.RADIAL, q.SHALLOW_TREE, q.NEIGHBOURS), tasks=CLASSIFICATION),
)
