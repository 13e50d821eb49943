"""The linear support vector machine behind pymfe's l2.

pymfe stops scikit-learn's ``LinearSVC`` well before it converges, so its errors depend on the solver's path. This is
the same dual coordinate descent with shrinking (Hsieh et al., 2008), visiting the rows in the same random order.
"""

from functools import lru_cache

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel

_PENALTY, _TOLERANCE, _MOST_SWEEPS = 2.0, 0.01, 100_000
_LANES = 4
_STATE, _SHIFT = 624, 397


@lru_cache(maxsize=8)
def twister_state(seed: int) -> Indices:
    """The Mersenne Twister's state with which ``LinearSVC(random_state=seed)`` starts."""
    solver_seed = np.random.RandomState(seed).randint(np.iinfo(np.int32).max)
    return np.array(np.random.RandomState(solver_seed).get_state()[1], np.uint32)  # type: ignore[index]


@kernel
def fit_hyperplane(
    columns: Floats, codes: Indices, negative: int, positive: int, state: Indices
) -> tuple[Floats, Ints, Floats, float]:
    """The weights of the standardised columns, the two classes' rows, their margins, and the share that is wrong."""
    rows = np.empty(len(codes), np.int64)
    negatives = _list_members(codes, negative, rows, 0)
    rows = rows[: _list_members(codes, positive, rows, negatives)]
    points = _signed_points(columns, rows, negatives)
    weights, margins, errors = _descend(points, state.copy()), np.empty(len(rows)), 0
    for place in range(len(rows)):
        margins[place] = _dot(points, place, weights)
        # A row on the hyperplane counts as negative.
        errors += margins[place] < 0 if place < negatives else margins[place] <= 0
    return weights[: len(columns)], rows, margins, errors / len(rows)


@lean_kernel
def _list_members(codes: Indices, label: int, rows: Ints, count: int) -> int:
    """Append a class's rows to the first `count` of `rows`, and return the new count."""
    for row in range(len(codes)):
        if codes[row] == label:
            rows[count], count = row, count + 1
    return count


@subkernel
def _signed_points(columns: Floats, rows: Ints, negatives: int) -> Floats:
    """Standardised rows with a 1 for the intercept, times their class's sign, and padded with zeros."""
    width, count = len(columns), len(rows)
    points = np.zeros((count, (width // _LANES + 1) * _LANES))
    for column in range(width):
        values, mean, squares = columns[column], 0.0, 0.0
        for row in rows:
            mean += values[row] - values[rows[0]]
        mean = values[rows[0]] + mean / count
        for row in rows:
            squares += (values[row] - mean) ** 2
        factor = np.sqrt(count / squares) if squares > 0 else 0.0
        for place in range(count):
            points[place, column] = (values[rows[place]] - mean) * (-factor if place < negatives else factor)
    for place in range(count):
        points[place, width] = -1.0 if place < negatives else 1.0
    return points


@subkernel
def _descend(points: Floats, state: Indices) -> Floats:
    count = len(points)
    weights, duals, steps = np.zeros(points.shape[1]), np.zeros(count), np.empty(count)
    queue, draws = np.empty(count, np.uint32), np.empty(_STATE, np.uint32)
    for place in range(count):
        queue[place], steps[place] = place, 1 / _dot(points, place, points[place])
    active, drawn, ceiling, floor = count, _STATE, np.inf, -np.inf
    for _ in range(_MOST_SWEEPS):
        drawn = _shuffle(queue, active, state, draws, drawn)
        active, highest, lowest = _sweep(points, steps, queue, active, ceiling, floor, duals, weights)
        if highest - lowest > _TOLERANCE:
            ceiling, floor = highest if highest > 0 else np.inf, lowest if lowest < 0 else -np.inf
        elif active < count:
            active, ceiling, floor = count, np.inf, -np.inf
        else:
            break
    return weights


@lean_kernel
def _sweep(
    points: Floats,
    steps: Floats,
    queue: Indices,
    active: int,
    ceiling: float,
    floor: float,
    duals: Floats,
    weights: Floats,
) -> tuple[int, float, float]:
    """Improve each active row's dual, or retire the row. Returns how many stay, and their extreme gradients."""
    highest, lowest, place = -np.inf, np.inf, 0
    while place < active:
        row = queue[np.uint32(place)]
        dual, gradient = duals[row], _dot(points, row, weights) - 1
        if (dual == 0 and gradient > ceiling) or (dual == _PENALTY and gradient < floor):
            active -= 1
            queue[np.uint32(place)], queue[np.uint32(active)] = queue[np.uint32(active)], row
            continue
        projected = min(gradient, 0.0) if dual == 0 else max(gradient, 0.0) if dual == _PENALTY else gradient
        highest, lowest, place = max(highest, projected), min(lowest, projected), place + 1
        if abs(projected) > 1e-12:
            duals[row] = min(max(dual - gradient * steps[row], 0.0), _PENALTY)
            _add(weights, duals[row] - dual, points, row)
    return active, highest, lowest


@lean_kernel
def _dot(points: Floats, row: int, weights: Floats) -> float:
    """Four sums at once, since each addition would otherwise wait for the last."""
    a = b = c = d = 0.0
    for group in range(len(weights) // _LANES):
        at = _LANES * group
        a += points[row, at] * weights[at]
        b += points[row, at + 1] * weights[at + 1]
        c += points[row, at + 2] * weights[at + 2]
        d += points[row, at + 3] * weights[at + 3]
    return (a + b) + (c + d)


@lean_kernel
def _add(weights: Floats, factor: float, points: Floats, row: int) -> None:
    for column in range(len(weights)):
        weights[column] += factor * points[row, column]


@lean_kernel
def _shuffle(queue: Indices, active: int, state: Indices, draws: Indices, drawn: int) -> int:
    """Fisher and Yates's shuffle, with Lemire's unbiased bounded draws. Returns how many of `draws` are used up."""
    place = 0
    while place < active:
        if drawn == _STATE:
            _twist(state, draws)
            drawn = 0
        choices = np.uint64(active - place)
        product, drawn = np.uint64(draws[np.uint32(drawn)]) * choices, drawn + 1
        remainder = product & np.uint64(0xFFFFFFFF)
        if remainder >= choices or remainder >= np.uint64(2**32) % choices:
            here, there = np.uint64(place), np.uint64(place) + (product >> np.uint64(32))
            queue[here], queue[there], place = queue[there], queue[here], place + 1
    return drawn


@lean_kernel
def _twist(state: Indices, draws: Indices) -> None:
    """Advance MT19937 by a whole state, and temper it into `draws`."""
    for place in range(_STATE - _SHIFT):
        state[place] = _twisted(state[place], state[place + 1], state[place + _SHIFT])
    for place in range(_SHIFT - 1):
        here = place + _STATE - _SHIFT
        state[here] = _twisted(state[here], state[here + 1], state[place])
    state[_STATE - 1] = _twisted(state[_STATE - 1], state[0], state[_SHIFT - 1])
    for place in range(_STATE):
        word = np.uint32(state[place] ^ state[place] >> 11)
        word = np.uint32(word ^ word << 7 & 0x9D2C5680)
        word = np.uint32(word ^ word << 15 & 0xEFC60000)
        draws[place] = word ^ word >> 18


@lean_kernel
def _twisted(word: int, following: int, distant: int) -> int:
    joined = word & 0x80000000 | following & 0x7FFFFFFF
    return distant ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
