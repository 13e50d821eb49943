"""Predicting learners' scores from a dataset's features. A study tests this model, and a selector saves it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ndse.analysis.forecast import Forecast
from ndse.analysis.gaussian_process import Examples, Kernel, inverted, likeliest_settings
from ndse.analysis.scales import FeatureScale, ScoreScale
from ndse.core.dataset import Floats

__all__ = ["Examples", "MetaModel"]

_DETAILED_FROM, _LEAST_REAL = 300, 3
# Work grows with the cube of a block's size. The settings come from small blocks, and large ones are averaged.
_MOST_FITTED, _FITTED_BLOCK, _SOLVED_BLOCK = 2000, 700, 4000
_ERROR_PENALTY, _LEAST_ERROR = 300, 0.004
_REACH_SHARE, _MOST_REACHED = 0.995, 1000


@dataclass(frozen=True, eq=False)
class Errors:
    """How far predictions miss on datasets that are left out.

    The logarithm of their size is linear in a dataset's place. `covariance` and `margins` are as in a `Forecast`.
    """

    slopes: Floats
    covariance: Floats
    margins: Floats

    @classmethod
    def of(cls, points: Floats, residuals: Floats) -> "Errors":
        logs = np.log(np.square(residuals).mean(axis=1) + _LEAST_ERROR**2) / 2
        slopes = np.linalg.solve(
            points.T @ points + _ERROR_PENALTY * np.eye(points.shape[1]), points.T @ (logs - logs.mean())
        )
        even = residuals / np.exp(points @ slopes)[:, None]
        covariance = even.T @ even / len(even) + _LEAST_ERROR**2 * np.eye(even.shape[1])
        low, high = np.quantile(even / np.sqrt(np.diag(covariance)), [0.05, 0.95])
        return cls(slopes, covariance, np.array([min(low, 0), max(high, 0)]))


@dataclass(frozen=True, eq=False)
class MetaModel:
    """A Gaussian process over the training datasets' `points`, (datasets, features), which are their scaled features.

    Attributes
    ----------
    score_scale, feature_scale
    settings : ndarray
        The kernel's.
    means : ndarray, (learners,)
    points, weights : ndarray
    errors : Errors
    reach : float
        The distance within which nearly every training dataset has another.
    extremes : ndarray, (2, features)
        The lowest and the highest values that it has seen.
    """

    score_scale: ScoreScale
    feature_scale: FeatureScale
    settings: Floats
    means: Floats
    points: Floats
    weights: Floats
    errors: Errors
    reach: float
    extremes: Floats

    @classmethod
    def fit(cls, examples: Examples) -> "MetaModel":
        """Nothing is chosen on held-out datasets. Synthetic ones with no real ones to depart from count as real."""
        if examples.is_synthetic.all():
            examples = replace(examples, is_synthetic=~examples.is_synthetic)
        detailed, is_real = len(examples.sizes) >= _DETAILED_FROM, ~examples.is_synthetic
        # Among few datasets, the real ones set the scales, so that misleading synthetic ones cannot.
        usual = examples if detailed or is_real.sum() <= _LEAST_REAL else examples.take(np.flatnonzero(is_real))
        score_scale, feature_scale = ScoreScale.of(examples.scores), FeatureScale.of(usual.features)
        values = score_scale.forward(usual.scores)
        means = values.mean(axis=0)
        spread = float(np.sqrt(np.square(values - means).mean())) + 1e-6
        # Rounding keeps the saved model small, and equal to this one.
        points = feature_scale(examples.features).round(2)
        scores = (score_scale.forward(examples.scores) - means) / spread
        scaled = Examples(points, scores, np.maximum(examples.sizes, 1), examples.is_synthetic)
        fitted = (_whitened(scaled) if detailed else scaled).sample(_MOST_FITTED)
        settings = likeliest_settings(fitted.blocks(_FITTED_BLOCK), detailed=detailed)
        points, weights, residuals = _solved(Kernel(settings, points.shape[1]), scaled)
        errors, weights = Errors.of(points, spread * residuals), (spread * weights).round(6)
        known = np.where(np.isfinite(examples.features), examples.features, feature_scale.medians)
        extremes = np.array([known.min(axis=0), known.max(axis=0)])
        return cls(score_scale, feature_scale, settings, means, points, weights, errors, _reach(points), extremes)

    def widened(self, factor: float) -> "MetaModel":
        """With errors so many times as large."""
        return replace(self, errors=replace(self.errors, covariance=factor**2 * self.errors.covariance))

    def predict(self, features: Floats) -> Floats:
        """The scores, (datasets, learners), that real datasets with these features are expected to have."""
        return self.score_scale.backward(self._values(self.feature_scale(features)))

    def forecast(self, features: Floats) -> Forecast:
        """The prediction for one dataset, with its uncertainty."""
        point, errors = self.feature_scale(features), self.errors
        covariance = errors.covariance * np.exp(2 * point @ errors.slopes)
        return Forecast(self.score_scale, self._values(point[None])[0], covariance, errors.margins)

    def is_within_reach(self, features: Floats) -> bool:
        """Whether a dataset lies as near to a training one as those do to each other."""
        return bool(cdist(self.feature_scale(features)[None], self.points).min() <= self.reach)

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel(self.settings, self.points.shape[1])

    def _values(self, points: Floats) -> Floats:
        return self.means + self._kernel.shared(points, self.points) @ self.weights


def _whitened(examples: Examples) -> Examples:
    """All learners rise and fall together, which would hide from the likelihood the small differences that matter."""
    points, scores = examples.features, examples.scores
    residuals = scores - points @ np.linalg.solve(points.T @ points + 30 * np.eye(points.shape[1]), points.T @ scores)
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(scores))
    whitened = scores @ axes / np.sqrt(variances + 0.2 * np.median(variances) + 1e-6)
    return replace(examples, scores=whitened / (whitened.std() or 1))


def _solved(kernel: Kernel, examples: Examples) -> list[Floats]:
    """The points, their weights, and each one's residual when it is left out."""
    blocks, found = examples.blocks(_SOLVED_BLOCK), []
    for block in blocks:
        inverse = inverted(kernel.covariance(block))[0]
        weights = inverse @ block.scores
        found.append((block.features, weights / len(blocks), weights / np.diag(inverse)[:, None]))
    return [np.vstack(parts) for parts in zip(*found, strict=True)]


def _reach(points: Floats) -> float:
    some, norms = points[:_MOST_REACHED], np.square(points).sum(axis=1)
    squares = norms[: len(some), None] + norms - 2 * some @ points.T
    np.fill_diagonal(squares, squares.max())
    return float(np.sqrt(max(np.quantile(squares.min(axis=1), _REACH_SHARE), 0)))
