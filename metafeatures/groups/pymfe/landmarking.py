"""The accuracy of seven simple learners in each of ten folds."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.context import Context, classes, finite_columns, intermediate
from metafeatures.groups.pymfe.folds import FOLDS, folds
from metafeatures.groups.pymfe.gaussian import linear_discriminant, naive_bayes
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.groups.pymfe.tree import importances
from metafeatures.kernels.pymfe.neighbours import nearest_rows
from metafeatures.kernels.pymfe.trees import stump_predictions, training_part
from metafeatures.kernels.tree import grow_tree
from metafeatures.spec import CLASSIFICATION, SHARE


class Picks(NamedTuple):
    """For each fold's tree, the column at its root, its least important one and its most important one."""

    root: Ints
    worst: Ints
    elite: Ints


@intermediate("ranks", "labels")
def picks(context: Context) -> Picks:
    (y, counts), found = context[classes], []
    for rows in context[folds].training:
        columns, order = training_part(context[finite_columns], context.order, rows)
        # The tree is compiled for read-only columns.
        columns.setflags(write=False)
        tree = grow_tree(columns, order, y[rows], len(counts), context.seed)
        ranking = importances(tree, y[rows], len(counts), context.width).argsort()
        found.append((max(tree.column[0], 0), ranking[0], ranking[-1]))
    return Picks(*np.array(found).T.copy())


@lru_cache(maxsize=16)
def random_column(width: int, seed: int) -> int:
    """The column of ``random_node``."""
    return int(np.random.RandomState(seed).randint(0, width))


def _stumps(context: Context, chosen: Ints) -> Ints:
    of_row, _, _, counts = context[folds]
    return stump_predictions(context.columns, context.order, context[classes].codes, of_row, counts, chosen)


def best_stump(context: Context) -> Ints:
    return _stumps(context, context[picks].root)


def worst_stump(context: Context) -> Ints:
    return _stumps(context, context[picks].worst)


def random_stump(context: Context) -> Ints:
    return _stumps(context, np.full(FOLDS, random_column(context.width, context.seed)))


def _neighbours(context: Context, points: list[Floats]) -> Ints:
    _, held_out, training, _ = context[folds]
    nearest = np.empty(context.rows, np.int64)
    for fold, rows in enumerate(held_out):
        nearest[rows] = nearest_rows(points[fold], training[fold], rows)
    return context[classes].codes[nearest].astype(np.int64)


def nearest_neighbour(context: Context) -> Ints:
    return _neighbours(context, [context[finite_columns].T.copy()] * FOLDS)


def elite_neighbour(context: Context) -> Ints:
    return _neighbours(context, [context.columns[column, :, None].copy() for column in context[picks].elite])


LEARNERS: dict[str, Callable[[Context], Ints]] = {
    "best_node": best_stump,
    "elite_nn": elite_neighbour,
    "linear_discr": linear_discriminant,
    "naive_bayes": naive_bayes,
    "one_nn": nearest_neighbour,
    "random_node": random_stump,
    "worst_node": worst_stump,
}
"""Each landmarker's prediction for every row, from the other folds."""


def accuracies(learner: Callable[[Context], Ints], context: Context) -> Floats:
    of_row = context[folds].of_row
    return np.bincount(of_row, context[learner] == context[classes].codes) / np.bincount(of_row)


MEASURES = {
    name: Measure(
        partial(accuracies, learner), range=SHARE, tasks=CLASSIFICATION, seeded=name.endswith(("_node", "elite_nn"))
    )
    for name, learner in LEARNERS.items()
}
