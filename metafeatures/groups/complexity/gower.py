"""The distances between rows, which the neighbourhood and network measures share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints, Singles
from metafeatures.context import Context, finite_columns, intermediate
from metafeatures.kernels.complexity.distances import all_distances, distances_from, min_max_scaled

MOST_ROWS = 20_000
"""Time grows with the square of the rows."""

# At most this many distances are held at once, which keeps memory linear in the rows.
_MOST_HELD = 1200**2
_WORTH_UPDATING = 0.25
_NOT_KEPT = np.empty((0, 0), np.float32)


class Distances(NamedTuple):
    """Gower distances: the mean absolute difference of two rows, once each column is `scaled` from 0 to 1.

    `matrix` has them all for a short table, and is empty for a long one. The methods serve both.
    """

    scaled: Floats
    matrix: Singles

    def of(self, rows: Ints) -> Singles:
        """From each of `rows` to every row."""
        return self.matrix[rows] if len(self.matrix) else distances_from(self.scaled, rows)

    def blocks(self) -> Iterator[tuple[slice, Singles]]:
        """One run of rows after another, with their distances to every row."""
        if len(self.matrix):
            yield slice(0, len(self.matrix)), self.matrix
            return
        for rows in self.batches(np.arange(self.scaled.shape[1])):
            yield slice(int(rows[0]), int(rows[-1]) + 1), self.of(rows)

    def batches(self, rows: Ints) -> Iterator[Ints]:
        """`rows` in parts whose distances take little memory."""
        size = max(_MOST_HELD // 8 // self.scaled.shape[1], 1)
        return (rows[first : first + size] for first in range(0, len(rows), size))


@intermediate("values")
def distances(context: Context) -> Distances:
    scaled, earlier = min_max_scaled(context[finite_columns]), context.earlier(distances)
    if context.rows**2 > _MOST_HELD:
        return Distances(scaled, _NOT_KEPT)
    if earlier is not None:
        moved = np.flatnonzero((scaled != earlier.scaled).any(axis=0))
        if len(moved) <= _WORTH_UPDATING * context.rows:
            matrix, block = earlier.matrix.copy(), distances_from(scaled, moved)
            matrix[moved], matrix[:, moved] = block, block.T
            return Distances(scaled, matrix)
    return Distances(scaled, all_distances(scaled))


def nearest(block: Singles, count: int) -> Ints:
    """The `count` nearest rows in no order, a row itself included, with ties broken as scikit-learn breaks them.

    That is by NumPy's partition, whose choice depends on the processor. Only the same call can agree with it.
    """
    return np.ascontiguousarray(np.argpartition(block, count - 1, axis=1)[:, :count])
