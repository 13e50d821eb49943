"""Cross-validating the most promising learners, and weighing that against the forecast."""

from collections.abc import Mapping

import numpy as np

from ndse.analysis.forecast import Forecast
from ndse.core.dataset import Dataset, Floats
from ndse.learners.folds import scorable_tests
from ndse.learners.holdout import Attempt, Holdout, Split
from ndse.learners.tasks import LEARNING

TRIED_ROWS, TRIED_FOLDS = 5000, 4
# Measured on real tables, on the meta-model's scale. A few folds show the noise only roughly, and not at all when they
# are perfect, so a part that falls with the rows is added. It is large, since the landmarks have seen the same rows.
_FOLD_WEIGHT, _OWN_NOISE, _SHARED_NOISE = 1.0, 0.15, 3.0


def fold_splits(dataset: Dataset, count: int) -> list[Split]:
    """Stratified folds. Equal rows may part, since rows that repeat in a table come again in new ones."""
    draws = np.random.default_rng(0).random(len(dataset.y))
    folds = (LEARNING[dataset.task].strata(dataset) + draws).argsort().argsort() % count
    return [Split(dataset.take(~tested), dataset.take(tested)) for tested in scorable_tests(dataset.y, folds)]


def attempts_on(splits: list[Split], holdout: Holdout, name: str) -> list[Attempt]:
    """A learner's attempts, up to its first failure."""
    attempts = []
    for split in splits:
        attempts.append(holdout.attempt(name, split))
        if attempts[-1].failure:
            break
    return attempts


def weighed(
    forecast: Forecast, tried: Mapping[int, Floats], rows: float, at_tried_size: Forecast | None = None
) -> Forecast:
    """The forecast once some learners, by position, have these scores on the folds of so many effective `rows`.

    Where the folds are of a sample, they are set against the forecast for that sample.
    """
    if not tried:
        return forecast
    places, folds = list(tried), np.array(list(tried.values()))
    surprises = forecast.scale.forward(folds.mean(axis=1)) - (at_tried_size or forecast).means[places]
    # Each fold moves all learners together, and each by a little of its own.
    scaled = forecast.scale.forward(folds)
    shared = scaled.mean(axis=0)
    own = (scaled - shared).var(axis=1).sum() / max(len(places) - 1, 1)
    weight = _FOLD_WEIGHT / max(folds.shape[1] - 1, 1)
    noise = weight * shared.var() + _SHARED_NOISE / rows + (weight * own + _OWN_NOISE / rows) * np.eye(len(places))
    return forecast.given(places, surprises, noise)
