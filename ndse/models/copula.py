"""Dependence as a mixture of low-rank Gaussian copulas, which may be bent, and crossed as in a designed experiment."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bends:
    """How rows depart from a Gaussian cloud.

    Attributes
    ----------
    arcs : ndarray, (columns, 2)
        Loadings on the cosine and sine of a row's angle.
    angles : ndarray, (groups,)
    turn : float
        A row's angle is its group's, and this much of its first factor.
    halo : float
        The sd of the logarithm of a factor that scales a row's distance from its group.
    fan : float
        How quickly the logarithm of the columns' own noise grows along the first factor.
    """

    arcs: Floats
    angles: Floats
    turn: float
    halo: float
    fan: float


@dataclass(frozen=True, eq=False)
class Copula:
    """What a row's hidden group, shared factors and noise add to its columns' scores.

    Attributes
    ----------
    means : ndarray, (columns, groups)
    loadings : ndarray, (columns, factors)
    noise : ndarray, (columns, groups)
        The sd of each column's own noise. The copula leaves alone a column that has none.
    bends : Bends or None
    cycles : ndarray, (columns,), or None
        Above 0 for a column of a grid, which runs through its range so many times along the first factor.
        A column that cycles once for each combination of other columns' levels is fully crossed with them.
    repeated : ndarray or None
        The columns that have one value in each group, as a patient's age has over many visits.
    """

    means: Floats
    loadings: Floats
    noise: Floats
    bends: Bends | None = None
    cycles: Ints | None = None
    repeated: Ints | None = None

    @classmethod
    def none(cls, columns: int, groups: int) -> "Copula":
        return cls(np.zeros((columns, groups)), np.zeros((columns, 0)), np.zeros((columns, groups)))

    @property
    def columns(self) -> Ints:
        """The columns that it acts on."""
        return np.flatnonzero(self.noise.any(axis=1))

    def draw(self, groups: Ints, rng: np.random.Generator) -> Floats:
        """The addition to each of its `columns`, (columns, rows)."""
        columns, rows = self.columns, len(groups)
        factors = rng.standard_normal((self.loadings.shape[1], rows))
        shared, scores = self.loadings[columns] @ factors, self.means[columns].take(groups, axis=1)
        own = rng.standard_normal(shared.shape)
        own *= self.noise[columns].take(groups, axis=1)
        if (bends := self.bends) is None:
            scores += shared
            scores += own
        else:
            angles, jitter = bends.angles[groups] + bends.turn * factors[0], rng.standard_normal(rows)
            scores += bends.arcs[columns] @ np.array([np.cos(angles), np.sin(angles)])
            own *= np.exp(bends.fan * factors[0])
            own += shared
            own *= np.exp(bends.halo * jitter)
            scores += own
        if self.cycles is not None:
            # The jitter comes from the noise at hand, so that a grid does not change what is drawn after it.
            places = (factors[0].argsort().argsort() + 1e3 * factors[-1] % 1) / rows
            cycles = self.cycles[columns]
            scores[cycles > 0] = np.outer(cycles[cycles > 0], places) % 1
        return scores

    def repeat(self, cells: Floats, groups: Ints) -> None:
        """In the `repeated` columns of `cells`, (columns, rows), copy one row of each group to the others."""
        if self.repeated is not None:
            leaders = np.zeros(self.means.shape[1], np.int64)
            leaders[groups] = np.arange(len(groups))
            cells[self.repeated] = cells[self.repeated].take(leaders[groups], axis=1)
