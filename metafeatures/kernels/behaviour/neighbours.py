"""Leave-one-out votes of the nearest points, in the columns that matter most.

All points within one radius vote, so ties in distance do not depend on the order of the rows.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel, summing_kernel

_COLUMNS = 8
# Above 1, so that the nearest point always has a say.
_REACH = 1.05
# Arrays are padded to a multiple of this, since the odd end of a vector loop costs more than the rest of it.
_BLOCK = 32


@kernel
def neighbour_votes(coordinates: Singles, importance: Singles, targets: Floats, weight: Floats) -> Floats:
    """Each point's `targets`, averaged over the others around it. `importance` is (points, columns)."""
    count, votes = len(weight), np.zeros(targets.shape)
    padded_coordinates, padded_targets = _padded(coordinates), _padded(targets)
    padded_weight, distances = np.zeros(padded_targets.shape[1]), np.zeros(padded_targets.shape[1], np.float32)
    for point in range(count):
        padded_weight[point] = weight[point]
    chosen, factors = np.zeros(_COLUMNS + 1, np.int64), np.zeros(_COLUMNS + 1, np.float32)
    for point in range(count):
        _choose_columns(importance, point, chosen, factors)
        typical = _fill_distances(padded_coordinates, chosen, factors, point, count, distances)
        radius = _radius(distances, count, typical)
        for label in range(len(targets)):
            votes[label, point] = _vote(distances, radius, padded_targets, label, padded_weight)
    return votes


@subkernel
def _padded(values: NDArray[Any]) -> NDArray[Any]:
    height, count = values.shape
    padded = np.zeros((height, count + -count % _BLOCK), values.dtype)
    for index in range(height):
        for point in range(count):
            padded[index, point] = values[index, point]
    return padded


@lean_kernel
def _choose_columns(importance: Singles, point: int, chosen: Ints, factors: Singles) -> None:
    """Fill in the most important columns and their importance, in falling order. The last place is spare."""
    for place in range(len(chosen)):
        chosen[place], factors[place] = 0, 0
    for column in range(importance.shape[1]):
        place = _COLUMNS
        while place > 0 and factors[place - 1] < importance[point, column]:
            chosen[place], factors[place], place = chosen[place - 1], factors[place - 1], place - 1
        chosen[place], factors[place] = column, importance[point, column]


@lean_kernel
def _fill_distances(
    coordinates: Singles, chosen: Ints, factors: Singles, point: int, count: int, distances: Singles
) -> float:
    """Fill in the weighted squared distances from a point, and return their expected value."""
    typical = 0.0
    for other in range(len(distances)):
        distances[other] = 0
    for place in range(0, _COLUMNS, 2):
        if factors[place] > 0:
            a, b = coordinates[chosen[place]], coordinates[chosen[place + 1]]
            own, factor = (a[point], b[point]), (factors[place], factors[place + 1])
            typical += factor[0] * (1 + own[0] ** 2) + factor[1] * (1 + own[1] ** 2)
            for other in range(len(distances)):
                distances[other] += factor[0] * (a[other] - own[0]) ** 2 + factor[1] * (b[other] - own[1]) ** 2
    distances[point] = np.inf
    for padding in range(count, len(distances)):
        distances[padding] = np.inf
    return typical


@lean_kernel
def _radius(distances: Singles, count: int, typical: float) -> np.float32:
    """The geometric mean of the least and the typical distance. In any dimension, about sqrt(count) lie inside."""
    # Floats that are not negative sort as their bits do, and the least of integers is found with vector instructions.
    bits, least = distances.view(np.int32), np.int32(2**31 - 1)
    for other in range(len(bits)):
        least = min(least, bits[other])
    nearest = max(float(np.int32(least).view(np.float32)), typical / count**2)
    return np.float32(_REACH * np.sqrt(nearest * max(nearest, typical)))


@summing_kernel
def _vote(distances: Singles, radius: np.float32, targets: Floats, label: int, weight: Floats) -> float:
    """The mean target of a class inside the radius. A point's say falls to 0 at the edge."""
    vote = total = 0.0
    for other in range(len(weight)):
        say = max(radius - distances[other], np.float32(0))
        vote, total = vote + say * targets[label, other], total + say * weight[other]
    return vote / total if total > 0 else 0.0
