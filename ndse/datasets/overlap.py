"""Rows that repeat within a dataset, or that come from another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Dataset, Floats


def duplicate_share(dataset: Dataset) -> float:
    """The share of rows whose attributes repeat those of an earlier row."""
    return 1 - len(set(_row_keys(dataset.X))) / len(dataset.y)


def shared_rows(X: Floats, other: Floats) -> NDArray[np.bool_]:
    """For each row of `X`, whether `other` has it too."""
    theirs = set(_row_keys(other))
    return np.array([key in theirs for key in _row_keys(X)])


def copied_share(dataset: Dataset, starts: Sequence[Dataset], target_data: Dataset | None) -> float:
    """The share of rows that equal a row of the target, or take over half of their values from one starting row.

    Operators drop, add and move columns, so a starting row is recognised by its values in any order.
    Coarse data also agrees by chance, which makes this an upper bound.
    """
    copied = np.zeros(len(dataset.y), bool) if target_data is None else shared_rows(dataset.X, target_data.X)
    for start in starts:
        copied |= _most_values_shared(dataset.X, start.X) > dataset.X.shape[1] / 2
    return float(copied.mean())


def _row_keys(X: Floats) -> list[bytes]:
    # Adding zero turns -0.0 into 0.0.
    return [row.tobytes() for row in np.ascontiguousarray(X) + 0.0]


def _most_values_shared(X: Floats, other: Floats) -> NDArray[np.int64]:
    """For each row of `X`, the most values that it has in common with any one row of `other`."""
    from scipy import sparse

    _, codes = np.unique(np.concatenate([_tokens(X).ravel(), _tokens(other).ravel()]), return_inverse=True)

    def incidence(tokens: NDArray[np.int64], width: int) -> "sparse.csr_array":
        starts = np.arange(0, len(tokens) + 1, width)
        return sparse.csr_array((np.ones(len(tokens), np.int64), tokens, starts), (len(starts) - 1, codes.max() + 1))

    ours, theirs = (
        incidence(codes[: X.size], X.shape[1]),
        incidence(codes[X.size :], other.shape[1]).T.tocsr(),
    )
    # In blocks, since the product of two coarse tables is dense.
    step = max(1, 4_000_000 // len(other))
    blocks = [(ours[first : first + step] @ theirs).max(axis=1).toarray().ravel() for first in range(0, len(X), step)]
    return np.concatenate(blocks)


def _tokens(X: Floats) -> NDArray[np.complex128]:
    """Each value, paired with how often it has already occurred in its row, so that repeats count once each."""
    ordered = np.sort(X, axis=1)
    positions = np.arange(X.shape[1])
    is_new = np.diff(ordered, axis=1, prepend=-np.inf) > 0
    return ordered + 1j * (positions - np.maximum.accumulate(positions * is_new, axis=1))
