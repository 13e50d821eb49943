"""Canonical correlations between the columns and the classes, as scikit-learn's power iteration finds them.

It stops early enough to be off in the fifth digit, so its steps are retraced. Every vector that it meets is a
combination of the class indicators, or of their fits, and is held here as the coefficients of that.
"""

import numpy as np

from metafeatures.arrays import Floats
from metafeatures.jit import kernel, lean_kernel

_MOST_STEPS, _TOLERANCE, _NOTHING_LEFT = 500, 1e-6, 1e-20
CLASS_SCORES, FITS, WEIGHTS = range(3)


@kernel
def canonical_correlations(products: Floats, step: Floats, count: int) -> Floats:
    """The first `count` correlations.

    `products` has the inner products of the indicators, of their fits, and of the fits' weights.
    `step` takes a fit to the class score nearest it.
    """
    size = len(step)
    found, before, correlations = np.zeros((3, count, size)), np.zeros(size), np.zeros(count)
    for number in range(count):
        score, fit, weights = found[CLASS_SCORES, number], found[FITS, number], found[WEIGHTS, number]
        for first in range(size):
            for label in range(size):
                score[label] = label == first
            if _orthonormalise(found[CLASS_SCORES], number, products[CLASS_SCORES]) > _NOTHING_LEFT:
                break
        for steps in range(_MOST_STEPS):
            _copy(weights, before)
            _copy(score, fit)
            _orthonormalise(found[FITS], number, products[FITS])
            _copy(fit, weights)
            _orthonormalise(found[WEIGHTS], number, products[WEIGHTS])
            _apply(step, fit, score)
            _orthonormalise(found[CLASS_SCORES], number, products[CLASS_SCORES])
            if steps > 0 and not 2 - 2 * _inner(weights, products[WEIGHTS], before) >= _TOLERANCE:
                break
        correlation = _inner(score, products[FITS], fit)
        correlations[number] = 0.0 if np.isnan(correlation) else correlation
    return correlations


@lean_kernel
def _orthonormalise(vectors: Floats, number: int, products: Floats) -> float:
    """Free one vector of those before it, and scale it to length 1. Returns the squared length that was left."""
    vector = vectors[number]
    for earlier in vectors[:number]:
        overlap = _inner(vector, products, earlier)
        for label in range(len(vector)):
            vector[label] -= overlap * earlier[label]
    left = _inner(vector, products, vector)
    for label in range(len(vector)):
        vector[label] /= np.sqrt(left)
    return left


@lean_kernel
def _inner(first: Floats, products: Floats, second: Floats) -> float:
    total = 0.0
    for one in range(len(first)):
        part = 0.0
        for other in range(len(second)):
            part += products[one, other] * second[other]
        total += first[one] * part
    return total


@lean_kernel
def _apply(matrix: Floats, vector: Floats, result: Floats) -> None:
    for one in range(len(result)):
        result[one] = 0.0
        for other in range(len(vector)):
            result[one] += matrix[one, other] * vector[other]


@lean_kernel
def _copy(source: Floats, target: Floats) -> None:
    for label in range(len(source)):
        target[label] = source[label]
