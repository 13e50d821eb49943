"""Inferring the traits of one real dataset from its vector, by sequential regression-adjusted ABC.

A fit sees its own vector and its own simulations, and nothing of any other real dataset.
"""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ndse.core.dataset import Dataset, Flags, Floats
from ndse.models.traits import KINDS, Traits, of_kind
from ndse.streams.drawing import TRAITS, Recipe, Size

_WIDTHS, _PAIRS = (1.2, 1.1, 1.0, 0.9, 0.8, 0.8, 0.7, 0.6), 16
_PRIOR_SD, _NOISE_FLOOR, _RECENCY = 1.7, 0.03, 1.4
_KEPT, _AVERAGED, _SHRINKAGE, _TRIES_A_KIND = 12, 20, 0.6, 2


def fit_traits(
    size: Size, target: Floats, measure: Callable[[Dataset], Floats], known: Mapping[str, float], seed: int
) -> Floats:
    """Draws from the posterior, (draws, traits), given that `measure` gave `target` on a table of this size.

    The `known` traits keep their values.
    """
    rng, fixed = np.random.default_rng(seed), [Traits._fields.index(name) for name in known]
    mean, root = np.zeros(TRAITS), np.eye(TRAITS)
    simulations: list[tuple[Floats, Floats, float]] = []

    def simulate(traits: Floats, noise: int, weight: float) -> None:
        traits[fixed] = list(known.values())
        if (dataset := Recipe(size, Traits.of(traits), noise).dataset()) is not None:
            simulations.append((traits, measure(dataset), weight))

    for number, width in enumerate(_WIDTHS):
        for move in width * rng.standard_normal((_PAIRS, TRAITS)) @ root:
            # Opposite moves with the same noise show a slope best.
            noise = int(rng.integers(2**63))
            simulate(mean + move, noise, _RECENCY**number)
            simulate(mean - move, noise, _RECENCY**number)
        if len(simulations) > 1:
            tried, found, weights = map(np.array, zip(*simulations, strict=True))
            mean, root = _posterior(tried, _misses(found, target), weights)
    if len(simulations) <= 1 or not len(target):
        return rng.standard_normal((_KEPT, TRAITS))
    # Small moves do not find the rare kinds of table, so each gets a few tries of its own.
    for kind in list(KINDS) * _TRIES_A_KIND:
        simulate(of_kind(mean, kind, rng), int(rng.integers(2**63)), 0)
    tried, found, weights = map(np.array, zip(*simulations, strict=True))
    return _nearest(tried, _misses(found, target), weights == 0)


def _nearest(traits: Floats, misses: Floats, is_of_kind: Flags) -> Floats:
    """The simulations that came nearest, which know what a linear model cannot.

    Part of their spread is luck, so they are drawn together. That would turn one of a rare kind into an ordinary one.
    """
    spread = np.atleast_2d(np.cov(misses.T)) + np.eye(misses.shape[1])
    ranked = (misses * np.linalg.solve(spread, misses.T).T).sum(axis=1).argsort(kind="stable")
    centre, kept = traits[ranked[~is_of_kind[ranked]][:_AVERAGED]].mean(axis=0), ranked[:_KEPT]
    return np.where(is_of_kind[kept, None], traits[kept], centre + _SHRINKAGE * (traits[kept] - centre))


def _misses(found: Floats, target: Floats) -> Floats:
    """Each simulation's distance from the target in normal scores of ranks, which suit a feature of any scale."""
    values = np.vstack([target, found])
    scores = ndtri(rankdata(values, axis=0, nan_policy="omit") / (len(values) + 1))
    return np.nan_to_num(scores[1:] - scores[0])


def _posterior(traits: Floats, misses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean and a root of the covariance of traits that miss by 0, if misses are linear in them but for noise."""
    shares = weights / weights.sum()
    centre, usual = shares @ traits, shares @ misses
    moves, changes = ((one - mean) * np.sqrt(shares)[:, None] for one, mean in ((traits, centre), (misses, usual)))
    slopes = np.linalg.solve(moves.T @ moves + 0.03 * np.eye(TRAITS), moves.T @ changes)
    residuals = changes - moves @ slopes
    noise = 1.2 * residuals.T @ residuals + _NOISE_FLOOR * np.eye(len(usual))
    gain = np.linalg.solve(noise, slopes.T).T
    covariance = np.linalg.inv(gain @ slopes.T + np.eye(TRAITS) / _PRIOR_SD**2)
    return covariance @ gain @ (centre @ slopes - usual), np.linalg.cholesky(covariance).T
