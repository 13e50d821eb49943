"""Dependence as a mixture of low-rank Gaussian copulas."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats, Ints


@dataclass(frozen=True, eq=False)
class Copula:
    """What a row's hidden group, shared factors and noise add to its columns' scores.

    Attributes
    ----------
    means : ndarray, (columns, groups)
    loadings : ndarray, (columns, factors)
    noise : ndarray, (columns, groups)
        The sd of each column's own noise. The copula leaves alone a column that has none.
    """

    means: Floats
    loadings: Floats
    noise: Floats

    @classmethod
    def none(cls, columns: int, groups: int) -> "Copula":
        return cls(np.zeros((columns, groups)), np.zeros((columns, 0)), np.zeros((columns, groups)))

    @property
    def columns(self) -> Ints:
        """The columns that it acts on."""
        return np.flatnonzero(self.noise.any(axis=1))

    def draw(self, groups: Ints, rng: np.random.Generator) -> Floats:
        """The addition to each of its `columns`, (columns, rows)."""
        columns = self.columns
        shared = self.loadings[columns] @ rng.standard_normal((self.loadings.shape[1], len(groups)))
        own = self.noise[columns].take(groups, axis=1) * rng.standard_normal(shared.shape)
        return self.means[columns].take(groups, axis=1) + shared + own
