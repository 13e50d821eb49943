"""Learners that go by the distances between rows: nearest neighbours, and a support vector machine."""

import numpy as np

from metafeatures.arrays import Floats, Ints, Singles
from metafeatures.jit import kernel, lean_kernel

# Scores settle long before the machine's weights do.
_TOLERANCE = 0.1
_STEPS_A_ROW = 3
# This makes every gain that matters positive, and a positive float's bits sort as it does.
_LIFT = np.float32(64)
_ROW_BITS = 32


@kernel
def squared_distances(products: Floats) -> Singles:
    """From the rows' inner products. Single precision hides the rounding in which BLAS builds differ."""
    distances, norms = np.empty(products.shape, np.float32), np.diag(products)
    for row in range(len(products)):
        for other in range(len(products)):
            distances[row, other] = norms[row] + norms[other] - 2 * products[row, other]
    return distances


@kernel
def nearest(distances: Singles, folds: Ints, count: int) -> Ints:
    """Each row's nearest rows in other folds, (rows, count). The row itself stands in where there are too few."""
    found, radii = np.empty((len(folds), count), np.int64), np.empty(count, np.float32)
    for row in range(len(folds)):
        found[row], radii[:], radius = row, np.inf, np.float32(np.inf)
        for other in range(len(folds)):
            if distances[row, other] < radius and folds[other] != folds[row]:
                place = count - 1
                while place > 0 and radii[place - 1] > distances[row, other]:
                    found[row, place], radii[place] = found[row, place - 1], radii[place - 1]
                    place -= 1
                found[row, place], radii[place] = other, distances[row, other]
                radius = radii[count - 1]
    return found


@kernel
def bell(distances: Singles, width: float) -> Singles:
    """(1 + d / (32 width))**-32, which is near exp(-d / width), and faster."""
    similarity, one, scale = np.empty_like(distances), np.float32(1), np.float32(1 / (32 * width))
    for row in range(len(distances)):
        for other in range(len(distances)):
            # The floor keeps the power clear of subnormal numbers, which are slow.
            value = max(one / (one + distances[row, other] * scale), np.float32(0.5))
            for _ in range(5):
                value *= value
            similarity[row, other] = value
    return similarity


@kernel
def support_vector_outputs(similarity: Singles, targets: Floats, low: Floats, high: Floats, slack: float) -> Floats:
    """Every row's output, by sequential minimal optimisation of weights that lie between `low` and `high`.

    A classifier has targets of -1 and 1, whose signs the weights keep, and a regressor ignores errors within
    `slack`. A row whose weight must be 0 is held out.
    """
    weights, errors = np.zeros(len(targets)), targets.astype(np.float32)
    up, down = np.empty(len(targets), np.float32), np.empty(len(targets), np.float32)
    for row in range(len(targets)):
        up[row], down[row] = _costs(0.0, low[row], high[row], slack)
    intercept = 0.0
    for _ in range(_STEPS_A_ROW * len(targets)):
        first, second = _most_violating(errors, up, down)
        most, least = errors[first] - up[first], errors[second] + down[second]
        if np.isfinite(most + least):
            intercept = (most + least) / 2
        if not most - least > _TOLERANCE:
            break
        curvature = max(2 - 2 * similarity[first, second], 1e-6)
        room = min(_room_to_rise(weights[first], high[first]), _room_to_fall(weights[second], low[second]))
        step = min((most - least) / curvature, room)
        weights[first] += step
        weights[second] -= step
        up[first], down[first] = _costs(weights[first], low[first], high[first], slack)
        up[second], down[second] = _costs(weights[second], low[second], high[second], slack)
        _shift(errors, np.float32(step), similarity[first], similarity[second])
    return targets - errors + intercept


@lean_kernel
def _costs(weight: float, low: float, high: float, slack: float) -> tuple[float, float]:
    """What it costs to raise a weight and to lower it, besides the error."""
    up = np.inf if weight >= high - 1e-12 else -slack if weight < 0 else slack
    down = np.inf if weight <= low + 1e-12 else -slack if weight > 0 else slack
    return up, down


@lean_kernel
def _room_to_rise(weight: float, high: float) -> float:
    """A step stops at 0 as at a bound, since the costs change there."""
    return (0 if weight < 0 else high) - weight


@lean_kernel
def _room_to_fall(weight: float, low: float) -> float:
    return weight - (0 if weight > 0 else low)


@lean_kernel
def _most_violating(errors: Singles, up: Singles, down: Singles) -> tuple[np.int64, np.int64]:
    """The rows whose weights gain most by rising and by falling."""
    rising = falling = np.int64(0)
    for row in range(len(errors)):
        rising = max(rising, _ranked(_LIFT + errors[row] - up[row], row))
        falling = max(falling, _ranked(_LIFT - errors[row] - down[row], row))
    return _row_of(rising), _row_of(falling)


@lean_kernel
def _ranked(lifted_gain: np.float32, row: int) -> np.int64:
    """An integer that sorts by the gain and then by the row. The maximum of integers uses vector instructions."""
    return np.int64(np.float32(lifted_gain).view(np.int32)) << _ROW_BITS | row


@lean_kernel
def _row_of(ranked: np.int64) -> np.int64:
    return ranked & ((1 << _ROW_BITS) - 1)


@lean_kernel
def _shift(errors: Singles, step: np.float32, raised: Singles, lowered: Singles) -> None:
    for row in range(len(errors)):
        errors[row] -= step * (raised[row] - lowered[row])
