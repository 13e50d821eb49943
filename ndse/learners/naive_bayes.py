"""Naive Bayes for a stack of small tables: Gaussians for numbers, and Laplace-smoothed counts for levels."""

import numpy as np

from metafeatures.jit import kernel, subkernel
from ndse.core.dataset import Floats, Ints

VARIANCE_FLOOR = 1e-6
"""No class's variance in a column is below this share of the square of the table's range there."""


@kernel
def bayes_weights(tables: Floats, y: Ints, classes: int, levels: Ints, starts: Ints) -> Floats:
    """Each class's log-likelihood as weights on `Terms` of degree 2, shaped (tables, classes, terms)."""
    counts = np.zeros(classes)
    for label in y:
        counts[label] += 1
    weights = np.zeros((len(tables), classes, starts[-1] + 1))
    means, variances = np.empty(classes), np.empty(classes)
    logs = np.empty(len(y) + levels.max() + 1)
    for count in range(len(logs)):
        logs[count] = np.log(count)
    for table in range(len(tables)):
        for label in range(classes):
            weights[table, label, -1] = np.log(counts[label])
        for column in range(len(levels)):
            values = tables[table, :, column]
            if levels[column]:
                _add_levels(weights[table], starts[column], levels[column], values, y, counts, logs)
            elif _fit_gaussians(values, y, counts, means, variances):
                _add_gaussians(weights[table], starts[column], means, variances)
    return weights


@subkernel
def _add_levels(weights: Floats, start: int, levels: int, codes: Floats, y: Ints, counts: Floats, logs: Floats) -> None:
    for row in range(len(y)):
        weights[y[row], start + int(codes[row])] += 1
    for label in range(len(counts)):
        for term in range(start, start + levels):
            weights[label, term] = logs[int(weights[label, term]) + 1] - logs[int(counts[label]) + levels]


@subkernel
def _fit_gaussians(values: Floats, y: Ints, counts: Floats, means: Floats, variances: Floats) -> bool:
    """Fill `means` and `variances`. A constant column says nothing of the class, and gives False."""
    low = high = values[0]
    for label in range(len(counts)):
        means[label] = variances[label] = 0
    for row in range(len(y)):
        low, high = min(low, values[row]), max(high, values[row])
        means[y[row]] += values[row]
    for label in range(len(counts)):
        means[label] /= counts[label]
    for row in range(len(y)):
        variances[y[row]] += (values[row] - means[y[row]]) ** 2
    floor = VARIANCE_FLOOR * (high - low) ** 2
    for label in range(len(counts)):
        variances[label] = max(variances[label] / counts[label], floor)
    return floor > 1e-200


@subkernel
def _add_gaussians(weights: Floats, start: int, means: Floats, variances: Floats) -> None:
    """Only differences between classes matter, so the first class's variance serves as the unit."""
    for label in range(len(means)):
        precision = 1 / variances[label]
        weights[label, start] = means[label] * precision
        weights[label, start + 1] = -precision / 2
        weights[label, -1] -= means[label] ** 2 * precision / 2
        if label:
            weights[label, -1] += np.log(variances[0] * precision) / 2
