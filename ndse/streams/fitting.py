"""Inferring the traits of one real dataset from its vector, by sequential regression-adjusted ABC.

A fit sees its own vector and its own simulations, and nothing of any other real dataset.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ndse.core.dataset import Dataset, Floats
from ndse.streams.drawing import TRAITS, Size, draw_dataset

_ROUNDS, _DRAWS, _KEPT = 7, 32, 12
_PRIOR_SD, _NOISE_FLOOR, _WIDENING = 1.3, 0.03, 1.1


def fit_traits(size: Size, target: Floats, measure: Callable[[Dataset], Floats], seed: int) -> Floats:
    """Draws from the posterior, (draws, traits), given that `measure` gave `target` on a table of this size."""
    rng = np.random.default_rng(seed)
    tried: list[Floats] = []
    found: list[Floats] = []
    weights: list[float] = []
    mean, root = np.zeros(TRAITS), np.eye(TRAITS)
    for number in range(_ROUNDS):
        for traits in mean + _WIDENING * rng.standard_normal((_DRAWS, TRAITS)) @ root:
            if (dataset := draw_dataset(size, traits, int(rng.integers(2**63)))) is not None:
                tried.append(traits)
                found.append(measure(dataset))
                weights.append(1 + number)
        misses = _misses(np.array(found), target)
        mean, root = _posterior(np.array(tried), misses, np.array(weights))
    # The simulations that came nearest also know what a linear model cannot.
    spread = np.cov(misses.T).reshape(len(target), -1) + np.eye(len(target))
    distances = (misses * np.linalg.solve(spread, misses.T).T).sum(axis=1)
    return np.array(tried)[distances.argsort(kind="stable")[:_KEPT]]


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
