"""Least squares for columns that may depend on each other, as dummy columns do."""

from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints

# Of unit columns, one that has less than the first left by the others depends on them. Up to the second, it is unclear.
_DEPENDENT, _INDEPENDENT = 1e-12, 1e-6


class Inverse(NamedTuple):
    """The pseudo-inverse of a matrix of inner products, as the Cholesky factor of its `independent` columns."""

    factor: Floats
    independent: Ints
    null_space: Floats

    def __matmul__(self, wanted: Floats) -> Floats:
        from scipy.linalg import lapack

        weights = np.zeros(wanted.shape)
        weights[self.independent] = lapack.dpotrs(self.factor, self._within_span(wanted)[self.independent])[0]
        return self._within_span(weights)

    def _within_span(self, vectors: Floats) -> Floats:
        return vectors - self.null_space @ (self.null_space.T @ vectors) if self.null_space.size else vectors


def pseudo_inverse(products: Floats) -> Inverse | None:
    """It costs a tenth of an eigendecomposition. None if the rank is unclear."""
    from scipy.linalg import lapack

    factor, pivots, rank, _ = lapack.dpstrf(products.T, tol=_DEPENDENT)
    if rank == 0 or not factor[rank - 1, rank - 1] ** 2 > _INDEPENDENT:
        return None
    size, independent, upper = len(products), pivots[:rank] - 1, np.asfortranarray(factor[:rank, :rank])
    null_space = np.zeros((size, size - rank))
    if rank < size:
        null_space[independent] = -lapack.dtrtrs(upper, factor[:rank, rank:])[0]
        null_space[pivots[rank:] - 1, np.arange(size - rank)] = 1
        null_space = lapack.dorgqr(*lapack.dgeqrf(null_space)[:2])[0]
    return Inverse(upper, independent, null_space)
