"""Correlations and moments of the columns."""

import math

from metafeatures.context import Context, intermediate, moments
from metafeatures.kernels.statistical import statistical_features
from metafeatures.spec import SHARE, specs_from


@intermediate("values")
def moment_summaries(context: Context) -> tuple[float, ...]:
    return statistical_features(*context[moments][1:])


CORE = specs_from(
    moment_summaries,
    {
        "cor.mean": {"range": SHARE},
        "cor.sd": {"range": SHARE},
        "skewness.mean": {},
        "kurtosis.mean": {"range": (-3, math.inf)},
    },
    group="statistical",
    reference="core",
)
