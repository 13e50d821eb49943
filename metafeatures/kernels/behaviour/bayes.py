"""Naive Bayes on binned columns, with each point left out of the counts that predict it."""

import numpy as np

from metafeatures.arrays import Floats
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.behaviour.points import BINS, Bins

# Every bin starts with this many points in the table's class shares.
_PRIOR = 4.0
# With all bins in use, a bin counts each further neighbour at this share of the last. Few levels stay apart.
_FADING, _FEW_LEVELS = 0.63, 4
# Odds are multiplied, as logarithms are slow, for no more columns than can be without overflow.
_COLUMNS_A_PRODUCT = 16


@kernel
def bayes_evidence(bins: Bins, targets: Floats, shares: Floats, weight: Floats) -> Floats:
    """Each point's log likelihood ratio for each class against the rest, (classes, points)."""
    evidence, odds = np.zeros(targets.shape), np.zeros(len(weight))
    sizes, sums = np.zeros(BINS), np.zeros(BINS)
    for label in range(len(targets)):
        for first in range(0, len(bins), _COLUMNS_A_PRODUCT):
            for point in range(len(odds)):
                odds[point] = 1.0
            for column in range(first, min(first + _COLUMNS_A_PRODUCT, len(bins))):
                _fill_smoothed_sums(bins[column], weight, sizes)
                _fill_smoothed_sums(bins[column], targets[label], sums)
                _multiply_odds(bins[column], targets[label], shares[label], weight, sizes, sums, odds)
            for point in range(len(odds)):
                evidence[label, point] += np.log(odds[point])
    return evidence


@lean_kernel
def _multiply_odds(
    bins: Bins, targets: Floats, share: float, weight: Floats, sizes: Floats, sums: Floats, odds: Floats
) -> None:
    for point in range(len(odds)):
        # The class's share without this point, in the table and in its bin.
        overall = share - targets[point] / (len(odds) - weight[point])
        others = sizes[bins[point]] - weight[point]
        inside = (sums[bins[point]] - targets[point] + others * share + _PRIOR * overall) / (others + _PRIOR)
        if 1e-9 < overall < 1 - 1e-9:
            odds[point] *= inside * (1 - overall) / ((1 - inside) * overall)


@lean_kernel
def _fill_smoothed_sums(bins: Bins, values: Floats, sums: Floats) -> None:
    """Each bin's sum of `values`, and a fading share of the other bins'."""
    levels = 0
    for number in range(BINS):
        sums[number] = 0.0
    for point in range(len(bins)):
        sums[bins[point]] += values[point]
        levels = max(levels, bins[point] + 1)
    fading = _FADING ** (BINS / levels) if levels > _FEW_LEVELS else 0.0
    for number in range(1, levels):
        sums[number] += fading * sums[number - 1]
    for number in range(levels - 2, -1, -1):
        sums[number] = (1 - fading * fading) * sums[number] + fading * sums[number + 1]
