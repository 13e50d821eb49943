"""The cross-validated scores of five common learners, which see a nominal column as indicators of its levels.

Their settings are part of the sets' definitions, and never change.
"""

import math
from functools import partial

import numpy as np

from metafeatures.context import Context, UndefinedError, classes, finite_columns
from metafeatures.kernels.learners.scores import FoldScores, design_matrix, fixed_sample
from metafeatures.spec import CLASSIFICATION, REGRESSION, SHARE, FeatureSpec

GROUP = "learners"
LEARNERS = ("linear", "neighbours", "kernel", "tree", "forest")


def classifiers() -> tuple[FeatureSpec, ...]:
    """The AUROC of five common classifiers under cross-validation."""
    return _CLASSIFIERS


def regressors() -> tuple[FeatureSpec, ...]:
    """The R2 of five common regressors under cross-validation."""
    return _REGRESSORS


def classification_folds(context: Context) -> FoldScores:
    codes, counts = context[classes]
    if len(counts) < 2:
        raise UndefinedError
    return _cross_validation(context, codes.astype(np.int64), len(counts))


def regression_folds(context: Context) -> FoldScores:
    y = context.y.astype(np.float64)
    if not -math.inf < y.min() < y.max() < math.inf:
        raise UndefinedError
    return _cross_validation(context, y, 0)


def _cross_validation(context: Context, y: np.ndarray, classes: int) -> FoldScores:
    rows = fixed_sample(y if classes else np.zeros(len(y), np.int64))
    gaps = None if context.gaps is None else context.gaps[rows]
    return FoldScores(design_matrix(context[finite_columns][:, rows], context.nominal, gaps), y[rows], classes)


def _auroc(learner: str, context: Context) -> float:
    return float(getattr(context[classification_folds], learner)())


def _r2(learner: str, context: Context) -> float:
    return float(getattr(context[regression_folds], learner)())


# One sigma for all five makes a point of score cost the same for each. It is about their spread over real tables.
_classifier = partial(FeatureSpec, group=GROUP, range=SHARE, sigmas=0.15, tasks=CLASSIFICATION, reference="classifiers")
_regressor = partial(FeatureSpec, group=GROUP, range=SHARE, sigmas=0.3, tasks=REGRESSION, reference="regressors")
_CLASSIFIERS = tuple(_classifier(f"cv_auroc_{name}", partial(_auroc, name)) for name in LEARNERS)
_REGRESSORS = tuple(_regressor(f"cv_r2_{name}", partial(_r2, name)) for name in LEARNERS)
