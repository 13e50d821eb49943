"""The scales on which the meta-model takes scores and features."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats

_WILD_SHARE = 0.01
_PLAIN, _SHARE, _LONG_TAILED = range(3)


@dataclass(frozen=True)
class ScoreScale:
    """A scale on which scores are about equally noisy everywhere.

    That is the angle of a share, and otherwise the root of the distance to a `ceiling`, such as 1 for R2 and 0 for
    an error. Scores under the `floor` count as that, since one wild prediction would outweigh all other datasets.
    """

    is_share: bool
    floor: float
    ceiling: float
    unit: float

    @classmethod
    def of(cls, scores: Floats) -> "ScoreScale":
        low, high = float(np.quantile(scores, _WILD_SHARE)), float(scores.max())
        if scores.min() >= 0 and high <= 1:
            return cls(True, 0.0, 1.0, 1.0)
        ceiling = 0.0 if high <= 0 else 1.0 if high <= 1 else high + (high - low) / 10
        unit = float(np.quantile(ceiling - scores, 0.9)) or 1.0
        return cls(False, max(low - unit, ceiling - 10 * unit), ceiling, unit)

    def forward(self, scores: Floats) -> Floats:
        if self.is_share:
            return _arcsine(scores)
        return np.asarray(-np.arcsinh(np.sqrt((self.ceiling - np.clip(scores, self.floor, self.ceiling)) / self.unit)))

    def backward(self, values: Floats) -> Floats:
        if self.is_share:
            return np.asarray(np.sin(np.clip(values, 0, np.pi / 2)) ** 2)
        return np.asarray(self.ceiling - self.unit * np.sinh(np.minimum(values, 0)) ** 2)


@dataclass(frozen=True, eq=False)
class FeatureScale:
    """Features in units of their spread, with long tails drawn in. A constant one is 0, and an undefined one usual."""

    medians: Floats
    kinds: Floats
    centres: Floats
    gains: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, features: Floats) -> "FeatureScale":
        medians = _medians(features)
        known = imputed(features, features)
        is_share = (known.min(axis=0) >= 0) & (known.max(axis=0) <= 1)
        kinds = np.select([is_share, abs(known).max(axis=0) > 2], [_SHARE, _LONG_TAILED], _PLAIN).astype(np.float64)
        evened = _evened(known, kinds)
        low, centres, high = np.quantile(evened, [0.1, 0.5, 0.9], axis=0)
        units = np.where(high - low > 1e-9, (high - low) / 2.56, evened.std(axis=0))
        gains = 1 / np.where(units > 1e-9, 2 * units, np.inf)
        drawn_in = 2 * np.arcsinh((evened - centres) * gains)
        return cls(medians, kinds, centres, gains, drawn_in.mean(axis=0), np.maximum(drawn_in.std(axis=0), 0.5))

    def __call__(self, features: Floats) -> Floats:
        evened = _evened(np.where(np.isfinite(features), features, self.medians), self.kinds)
        return np.asarray((2 * np.arcsinh((evened - self.centres) * self.gains) - self.means) / self.deviations)


def imputed(features: Floats, known: Floats) -> Floats:
    """`features` with each undefined value as the median of the `known` ones, or 0 if there are none."""
    return np.where(np.isfinite(features), features, _medians(known))


def _medians(features: Floats) -> Floats:
    return np.asarray(np.ma.median(np.ma.masked_invalid(features), axis=0).filled(0))


def _evened(features: Floats, kinds: Floats) -> Floats:
    return np.select([kinds == _SHARE, kinds == _LONG_TAILED], [_arcsine(features), np.arcsinh(features)], features)


def _arcsine(shares: Floats) -> Floats:
    """A share varies less near 0 and 1, and its angle about equally everywhere."""
    return np.asarray(np.arcsin(np.sqrt(np.clip(shares, 0, 1))))
