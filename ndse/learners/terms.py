"""The terms that Naive Bayes and the linear SVM add up: powers of numbers, and indicators of levels."""

from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints

# Beyond this many terms a column, most are zero and a dense matrix would outgrow the data.
_MOST_DENSE_TERMS = 8
# The square of a value this far out, times any weight, is still finite.
_FURTHEST = 1e50


def level_counts(data: Dataset) -> Ints:
    """The number of levels in each column, 0 for a numeric one."""
    if data.schema is None:
        return np.zeros(data.X.shape[1], np.int64)
    return np.array([len(column.levels or ()) for column in data.schema.columns], np.int64)


class Terms:
    """Lays out `degree` powers of each numeric column, an indicator for each level, and last a constant.

    Numbers are first centred and scaled by the real data. Neither model depends on that, but it keeps
    large terms from cancelling.

    Attributes
    ----------
    levels : ndarray
        As `level_counts` gives them.
    starts : ndarray
        Each column's first term, then the constant's place.
    """

    def __init__(self, data: Dataset, degree: int) -> None:
        self.levels = level_counts(data)
        self.degree = degree
        self._numeric = self.levels == 0
        self.starts = np.concatenate([[0], np.cumsum(np.where(self._numeric, degree, self.levels))])
        spans = np.ptp(data.X, axis=0)
        self.centres = np.where(self._numeric, np.median(data.X, axis=0), 0)
        self.scales = np.where(self._numeric & (spans > 0), spans, 1)

    def standardise(self, X: Floats) -> Floats:
        """A table, or a stack of them, in the units of the terms."""
        return (X - self.centres) / self.scales

    def of(self, X: Floats) -> Any:
        """The matrix of (terms, rows), sparse if there are many levels. A negative code has no indicator."""
        columns = np.clip(self.standardise(X), -_FURTHEST, _FURTHEST).T
        width = self.starts[-1] + 1
        if width > _MOST_DENSE_TERMS * len(columns):
            from scipy import sparse

            blocks = [self._sparse_block(*pair) for pair in zip(columns, self.levels, strict=True)]
            return sparse.vstack([*blocks, sparse.coo_array(np.ones((1, len(X))))], format="csc")
        matrix = np.ones((width, len(X)))
        for values, levels, start in zip(columns, self.levels, self.starts, strict=False):
            block = np.arange(levels)[:, None] == values if levels else self._powers(values)
            matrix[start : start + len(block)] = block
        return matrix

    def _powers(self, values: Floats) -> Floats:
        return np.array([values**power for power in range(1, self.degree + 1)])

    def _sparse_block(self, values: Floats, levels: int) -> Any:
        from scipy import sparse

        if not levels:
            return sparse.coo_array(self._powers(values))
        rows = np.flatnonzero(values >= 0)
        return sparse.coo_array((np.ones(len(rows)), (values[rows].astype(int), rows)), (levels, len(values)))
