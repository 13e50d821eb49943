"""pymfe's ten stratified folds, which follow the order of the rows."""

from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Ints
from metafeatures.context import Context, UndefinedError, classes, intermediate

FOLDS = 10


class Folds(NamedTuple):
    """Each row's fold, and for each fold its own rows, the other rows, and the class sizes among those others."""

    of_row: Ints
    held_out: list[Ints]
    training: list[Ints]
    counts: Ints


@intermediate("labels")
def folds(context: Context) -> Folds:
    """Places are dealt out in turn, class by class as they first appear. A class's rows fill its places in order."""
    y, counts = context[classes]
    if counts.max() < FOLDS or len(counts) < 2:
        raise UndefinedError
    of_row, dealt = np.empty(context.rows, np.int64), 0
    for rows in sorted((np.flatnonzero(y == label) for label in range(len(counts))), key=lambda rows: rows[0]):
        of_row[rows] = np.sort(np.arange(dealt, dealt + len(rows)) % FOLDS)
        dealt += len(rows)
    held_out = [np.flatnonzero(of_row == fold) for fold in range(FOLDS)]
    training = [np.flatnonzero(of_row != fold) for fold in range(FOLDS)]
    return Folds(
        of_row,
        held_out,
        training,
        counts - np.array([np.bincount(y[rows], minlength=len(counts)) for rows in held_out]),
    )
