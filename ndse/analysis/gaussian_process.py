"""The meta-model's Gaussian process, whose settings maximise the marginal likelihood of the training datasets.

Its kernel is a linear plus a radial one, over features that each have a relevance of their own. Synthetic datasets get
their own noise and their own departure from the real ones' function, which decide how much they count.

Many datasets can also decide the detailed settings. By those, the linear slopes change from place to place, the radial
kernel has relevances of its own, and the noise follows the features.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize

from ndse.core.dataset import Flags, Floats, Ints

# Each setting's log-normal prior, as its median and the deviation of its logarithm. Scores have variance 1.
_PRIORS = {
    "linear": (0.7, 1.5),
    "radial": (0.3, 1.5),
    "decay": (0.3, 1.0),
    "departure": (0.1, 1.5),
    "noise": (0.05, 1.5),
    "noise_of_100_rows": (0.05, 1.5),
    "synthetic_noise": (1.0, 1.0),
}
_RELEVANCE_PRIOR, _INTERACTION_PRIOR, _DETAIL_PRIOR = (1.0, 1.5), (0.05, 1.5), (1.0, 1.0)
_NOISE_SLOPE, _FURTHEST, _STEPS = 0.06, 8, 40


@dataclass(frozen=True, eq=False)
class Examples:
    """Datasets to learn from.

    Attributes
    ----------
    features : ndarray of shape (datasets, features)
        An undefined one is NaN.
    scores : ndarray of shape (datasets, learners)
    sizes : ndarray of shape (datasets,)
        Rows times class entropy. A score on fewer rows, or on a rarer class, is noisier.
    is_synthetic : ndarray of shape (datasets,)
    """

    features: Floats
    scores: Floats
    sizes: Floats
    is_synthetic: Flags

    def take(self, kept: Ints | slice) -> "Examples":
        return Examples(self.features[kept], self.scores[kept], self.sizes[kept], self.is_synthetic[kept])

    def sample(self, most: int) -> "Examples":
        """Up to `most` real and `most` synthetic ones."""
        order = np.random.default_rng(0).permutation(len(self.sizes))
        return self.take(np.sort(np.concatenate([order[self.is_synthetic[order] == kind][:most] for kind in (0, 1)])))

    def blocks(self, most: int) -> list["Examples"]:
        """Dealt into as few blocks as have at most so many each."""
        count = -(-len(self.sizes) // most)
        return [self.take(slice(first, None, count)) for first in range(count)]


def likeliest_settings(blocks: Sequence[Examples], *, detailed: bool) -> Floats:
    """The logarithms that `Kernel` takes, for blocks of examples that count as independent."""
    width = blocks[0].features.shape[1]
    details = [_INTERACTION_PRIOR, *[_DETAIL_PRIOR] * 2 * width] if detailed else []
    medians, deviations = np.array([*_PRIORS.values(), *[_RELEVANCE_PRIOR] * width, *details]).T
    start = np.log(medians)

    def cost(logs: Floats) -> tuple[float, Floats]:
        losses, gradients = zip(*map(Kernel(logs, width).negative_log_likelihood, blocks), strict=True)
        steps = (logs - start) / deviations
        return sum(losses) + float(steps @ steps) / 2, np.sum(gradients, axis=0)[: len(logs)] + steps / deviations

    bounds = np.column_stack([start - _FURTHEST, start + _FURTHEST])
    return np.asarray(minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS}).x)


def inverted(covariance: Floats) -> tuple[Floats, float]:
    """The inverse, and half the logarithm of the determinant."""
    factor = cholesky(covariance, lower=True)
    lower = lapack.dpotri(factor, lower=True)[0]
    return lower + np.tril(lower, -1).T, float(np.log(np.diag(factor)).sum())


class Kernel:
    """From the logarithms of the settings of `_PRIORS`, of each feature's relevance, and of any detailed settings."""

    def __init__(self, logs: Floats, width: int) -> None:
        settings, relevances, details = np.split(logs, [len(_PRIORS), len(_PRIORS) + width])
        details = details if len(details) else np.append(-np.inf, np.zeros(2 * width))
        self._linear, self._radial, self._decay, self._departure = np.exp(settings[:4])
        self._noise, self._noise_of_100_rows, self._synthetic_noise = np.exp(settings[4:])
        self._interaction, (radial_logs, noise_logs) = np.exp(details[0]), details[1:].reshape(2, width)
        self._relevances = np.exp(relevances) / width
        self._radial_relevances = self._decay * self._relevances * np.exp(radial_logs)
        self._noise_slopes = _NOISE_SLOPE * noise_logs

    def shared(self, first: Floats, second: Floats) -> Floats:
        """The covariance of the function that real and synthetic datasets have in common."""
        return self._shared(*self._terms(first, second))

    def covariance(self, examples: Examples) -> Floats:
        return self._covariance(self.shared(examples.features, examples.features), examples)

    def negative_log_likelihood(self, examples: Examples) -> tuple[float, Floats]:
        """The negative log marginal likelihood, and its gradient in the logarithm of each setting, detailed or not."""
        points, scores = examples.features, examples.scores
        products, nearness = self._terms(points, points)
        shared = self._shared(products, nearness)
        inverse, half_log_determinant = inverted(self._covariance(shared, examples))
        weights, outputs = inverse @ scores, scores.shape[1]
        loss = (weights * scores).sum() / 2 + outputs * half_log_determinant

        # The derivative in any setting is the sum of `adjoint` times the covariance's own derivative.
        adjoint = (outputs * inverse - weights @ weights.T) / 2
        departure = self._departures(examples) * adjoint
        shared_adjoint, noise_adjoint = adjoint + departure, self._noises(examples) * np.diag(adjoint)
        near_adjoint = shared_adjoint * nearness
        product_adjoint = self._linear * shared_adjoint + self._interaction * near_adjoint
        radial_adjoint = near_adjoint * (self._radial + self._interaction * products)
        by_product = self._relevances * ((product_adjoint @ points) * points).sum(axis=0)
        distances = radial_adjoint.sum(axis=1) @ points**2 - ((radial_adjoint @ points) * points).sum(axis=0)
        by_distance = -self._radial_relevances * distances
        settings = [
            self._linear * np.vdot(shared_adjoint, products),
            self._radial * near_adjoint.sum(),
            by_distance.sum(),
            np.vdot(departure, shared),
            *noise_adjoint.sum(axis=1),
            noise_adjoint[:, examples.is_synthetic].sum(),
        ]
        by_interaction = self._interaction * np.vdot(near_adjoint, products)
        by_noise = _NOISE_SLOPE * noise_adjoint.sum(axis=0) @ points
        return float(loss), np.concatenate(
            [settings, by_product + by_distance, [by_interaction], by_distance, by_noise]
        )

    def _terms(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """The linear and the radial kernel."""
        relevances = self._radial_relevances
        halves = (first**2 @ relevances)[:, None] / 2 + second**2 @ relevances / 2
        return (first * self._relevances) @ second.T, np.exp((first * relevances) @ second.T - halves)

    def _shared(self, products: Floats, nearness: Floats) -> Floats:
        return np.asarray(self._linear * products + nearness * (self._radial + self._interaction * products) + 1)

    def _covariance(self, shared: Floats, examples: Examples) -> Floats:
        return np.asarray(
            shared * (1 + self._departures(examples)) + np.diag(self._noises(examples).sum(axis=0) + 1e-6)
        )

    def _departures(self, examples: Examples) -> Floats:
        return np.outer(self._departure * examples.is_synthetic, examples.is_synthetic)

    def _noises(self, examples: Examples) -> Floats:
        """Each dataset's two variances: one that all have, and one that falls with the rows."""
        parts = np.array([np.full(len(examples.sizes), self._noise), self._noise_of_100_rows * 100 / examples.sizes])
        factors = np.where(examples.is_synthetic, self._synthetic_noise, 1)
        return np.asarray(parts * factors * np.exp(examples.features @ self._noise_slopes))
