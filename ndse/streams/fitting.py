"""Inferring the traits of one real dataset from its vector, by sequential regression-adjusted ABC.

A fit sees its own vector and its own simulations, and nothing of any other real dataset.
"""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ndse.core.dataset import Dataset, Floats
from ndse.models.traits import Traits
from ndse.streams.drawing import TRAITS, Recipe, Size

_WIDTHS, _PAIRS = (1.2, 1.1, 1.0, 0.9, 0.8, 0.8), 16
_PRIOR_SD, _NOISE_FLOOR, _RECENCY = 1.7, 0.03, 1.4
_KEPT, _AVERAGED, _SHRINKAGE = 12, 20, 0.6


def fit_traits(
    size: Size, target: Floats, measure: Callable[[Dataset], Floats], known: Mapping[str, float], seed: int
) -> Floats:
    """Draws from the posterior, (draws, traits), given that `measure` gave `target` on a table of this size.

    The `known` traits keep their values.
    """
    rng, fixed = np.random.default_rng(seed), [Traits._fields.index(name) for name in known]
    mean, root = np.zeros(TRAITS), np.eye(TRAITS)
    simulations: list[tuple[Floats, Floats, float]] = []
    for number, width in enumerate(_WIDTHS):
        for move in width * rng.standard_normal((_PAIRS, TRAITS)) @ root:
            # Opposite moves with the same noise show a slope best.
            noise = int(rng.integers(2**63))
            for traits in (mean + move, mean - move):
                traits[fixed] = list(known.values())
                if (dataset := Recipe(size, Traits.of(traits), noise).dataset()) is not None:
                    simulations.append((traits, measure(dataset), _RECENCY**number))
        if len(simulations) > 1:
            tried, found, weights = map(np.array, zip(*simulations, strict=True))
            mean, root = _posterior(tried, misses := _misses(found, target), weights)
    return _nearest(tried, misses) if len(simulations) > 1 and len(target) else rng.standard_normal((_KEPT, TRAITS))


def _nearest(traits: Floats, misses: Floats) -> Floats:
    """The simulations that came nearest, which know what a linear model cannot. Part of their spread is luck."""
    spread = np.atleast_2d(np.cov(misses.T)) + np.eye(misses.shape[1])
    ranked = traits[(misses * np.linalg.solve(spread, misses.T).T).sum(axis=1).argsort(kind="stable")]
    centre = ranked[:_AVERAGED].mean(axis=0)
    return np.asarray(centre + _SHRINKAGE * (ranked[:_KEPT] - centre))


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
