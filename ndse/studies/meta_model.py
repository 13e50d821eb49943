"""Predicting each learner's score, from 0 to 1, from a dataset's features, with a Gaussian process.

Its kernel is a linear plus a radial one, over features that each have a relevance of their own. Synthetic datasets get
their own noise and their own departure from the real ones' function, which decide how much they count. All of these
maximise the marginal likelihood of the training datasets, so nothing is chosen on held-out ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from ndse.core.dataset import Floats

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
_RELEVANCE_DEVIATION, _FURTHEST, _STEPS = 1.5, 8, 40
# Each step costs the cube of the number of datasets, so the settings are fitted to a sample of a large suite.
MOST_TRAINED, _MOST_FITTED = 2000, 600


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
    is_synthetic: np.ndarray

    def sample(self, most: int) -> "Examples":
        """Up to `most` real and `most` synthetic ones."""
        order = np.random.default_rng(0).permutation(len(self.sizes))
        kept = np.sort(np.concatenate([order[self.is_synthetic[order] == kind][:most] for kind in (False, True)]))
        return Examples(self.features[kept], self.scores[kept], self.sizes[kept], self.is_synthetic[kept])


def predict(training: Examples, features: Floats) -> Floats:
    """The scores, (datasets, learners), that real datasets with these features are expected to have."""
    training = training.sample(MOST_TRAINED)
    is_real, angles = ~training.is_synthetic, _arcsine(training.scores)
    mean = angles[is_real].mean(axis=0)
    spread = float(np.sqrt(np.square(angles[is_real] - mean).mean())) + 1e-6
    real = training.features[is_real]
    known, wanted = (_scaled(imputed(one, real), imputed(real, real)) for one in (training.features, features))
    examples = Examples(known, (angles - mean) / spread, np.maximum(training.sizes, 1), training.is_synthetic)
    kernel = _Kernel(_fitted(examples.sample(_MOST_FITTED)))
    weights = np.linalg.solve(kernel.covariance(examples), examples.scores)
    return np.asarray(np.sin(np.clip(mean + spread * kernel.shared(wanted, known) @ weights, 0, np.pi / 2)) ** 2)


def imputed(features: Floats, known: Floats) -> Floats:
    """`features` with each undefined value as the median of the `known` ones, or 0 if there are none."""
    return np.where(np.isfinite(features), features, np.ma.median(np.ma.masked_invalid(known), axis=0).filled(0))


def _arcsine(shares: Floats) -> Floats:
    """A share varies less near 0 and 1, and its angle about equally everywhere."""
    return np.asarray(np.arcsin(np.sqrt(np.clip(shares, 0, 1))))


def _scaled(features: Floats, real: Floats) -> Floats:
    """On the scale of the `real` training datasets alone, with long tails drawn in. A constant feature is ignored."""
    kinds = [(real.min(axis=0) >= 0) & (real.max(axis=0) <= 1), abs(real).max(axis=0) > 2]
    features, real = (np.select(kinds, [_arcsine(one), np.arcsinh(one)], one) for one in (features, real))
    low, centre, high = np.quantile(real, [0.1, 0.5, 0.9], axis=0)
    unit = np.where(high - low > 1e-9, (high - low) / 2.56, real.std(axis=0))
    features, real = (
        2 * np.arcsinh((one - centre) / np.where(unit > 1e-9, 2 * unit, np.inf)) for one in (features, real)
    )
    return np.asarray((features - real.mean(axis=0)) / np.maximum(real.std(axis=0), 0.5))


def _fitted(examples: Examples) -> Floats:
    """The logarithms of the likeliest settings: those of `_PRIORS`, then each feature's relevance."""
    medians, deviations = np.array([*_PRIORS.values(), *[(1, _RELEVANCE_DEVIATION)] * examples.features.shape[1]]).T
    start = np.log(medians)

    def cost(logs: Floats) -> tuple[float, Floats]:
        loss, gradient = _Kernel(logs).negative_log_likelihood(examples)
        steps = (logs - start) / deviations
        return loss + float(steps @ steps) / 2, gradient + steps / deviations

    bounds = np.column_stack([start - _FURTHEST, start + _FURTHEST])
    return np.asarray(minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS}).x)


class _Kernel:
    def __init__(self, logs: Floats) -> None:
        settings, relevances = np.split(np.exp(logs), [len(_PRIORS)])
        self._linear, self._radial, self._decay, self._departure = settings[:4]
        self._noise, self._noise_of_100_rows, self._synthetic_noise = settings[4:]
        self._relevances = relevances / len(relevances)

    def shared(self, first: Floats, second: Floats) -> Floats:
        """The covariance of the function that real and synthetic datasets have in common."""
        linear, radial, _ = self._terms(first, second)
        return linear + radial + 1

    def covariance(self, examples: Examples) -> Floats:
        factors = 1 + self._departure * np.outer(examples.is_synthetic, examples.is_synthetic)
        return np.asarray(
            self.shared(examples.features, examples.features) * factors
            + np.diag(self._noises(examples).sum(axis=0) + 1e-6)
        )

    def negative_log_likelihood(self, examples: Examples) -> tuple[float, Floats]:
        """The negative log marginal likelihood, and its gradient in the logarithm of each setting."""
        points, scores = examples.features, examples.scores
        factor = cho_factor(self.covariance(examples))
        inverse = cho_solve(factor, np.eye(len(points)))
        weights, outputs = inverse @ scores, scores.shape[1]
        loss = (weights * scores).sum() / 2 + outputs * np.log(np.diag(factor[0])).sum()

        # The derivative in any setting is the sum of `adjoint` times the covariance's own derivative.
        adjoint = (outputs * inverse - weights @ weights.T) / 2
        linear, radial, distances = self._terms(points, points)
        departure = self._departure * np.outer(examples.is_synthetic, examples.is_synthetic) * adjoint
        shared_adjoint = adjoint + departure
        radial_adjoint, noise_adjoint = shared_adjoint * radial, self._noises(examples) * np.diag(adjoint)
        settings = [
            (shared_adjoint * linear).sum(),
            radial_adjoint.sum(),
            -self._decay * (radial_adjoint * distances).sum() / 2,
            (departure * (linear + radial + 1)).sum(),
            *noise_adjoint.sum(axis=1),
            noise_adjoint[:, examples.is_synthetic].sum(),
        ]
        by_linear = self._linear * ((shared_adjoint @ points) * points).sum(axis=0)
        by_distance = radial_adjoint.sum(axis=1) @ points**2 - ((radial_adjoint @ points) * points).sum(axis=0)
        return float(loss), np.concatenate([settings, self._relevances * (by_linear - self._decay * by_distance)])

    def _terms(self, first: Floats, second: Floats) -> tuple[Floats, Floats, Floats]:
        """The linear and the radial term, and the squared distances."""
        products = (first * self._relevances) @ second.T
        distances = (first**2 @ self._relevances)[:, None] + second**2 @ self._relevances - 2 * products
        return self._linear * products, self._radial * np.exp(-self._decay * distances / 2), distances

    def _noises(self, examples: Examples) -> Floats:
        """Each dataset's two variances: one that all have, and one that falls with the rows."""
        parts = np.array([np.full(len(examples.sizes), self._noise), self._noise_of_100_rows * 100 / examples.sizes])
        return np.asarray(parts * np.where(examples.is_synthetic, self._synthetic_noise, 1))
