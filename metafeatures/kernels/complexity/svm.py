"""The linear support vector machine behind pymfe's l2.

pymfe stops scikit-learn's ``LinearSVC`` well before it converges, so its errors depend on the solver's path. This is
the same dual coordinate descent with shrinking (Hsieh et al., 2008), visiting the rows in the same random order.
"""

from functools import lru_cache

import numpy as np

from metafeatures import lanes
from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel, summing_kernel
from metafeatures.lanes import LANES

_PENALTY, _TOLERANCE, _MOST_SWEEPS = 2.0, 0.01, 100_000
_LEAST_GRADIENT = 1e-12
_BYTES = np.float64().itemsize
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
        margins[place] = _dot(points[place], weights)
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
    points, values = np.zeros((count, (width // LANES + 1) * LANES)), np.empty(count)
    for column in range(width):
        # Measuring from the first value makes a constant column exactly zero.
        for place in range(count):
            values[place] = columns[column, np.uint64(rows[place])] - columns[column, rows[0]]
        squares = _centre(values)
        factor = np.sqrt(count / squares) if squares > 0 else 0.0
        for place in range(count):
            points[place, column] = values[place] * (-factor if place < negatives else factor)
    for place in range(count):
        points[place, width] = -1.0 if place < negatives else 1.0
    return points


@summing_kernel
def _centre(values: Floats) -> float:
    """Subtract the mean, and return the sum of squares."""
    total = squares = 0.0
    for place in range(len(values)):
        total += values[place]
    mean = total / len(values)
    for place in range(len(values)):
        values[place] -= mean
        squares += values[place] * values[place]
    return squares


@subkernel
def _descend(points: Floats, state: Indices) -> Floats:
    count = len(points)
    weights, duals, steps = np.zeros(points.shape[1]), np.zeros(count), np.empty(count)
    # A sweep looks one row ahead, so the queue has an entry to spare.
    queue, draws = np.zeros(count + 1, np.uint32), np.empty(_STATE, np.uint32)
    for place in range(count):
        queue[place], steps[place] = place, 1 / _dot(points[place], points[place])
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
    """Improve each active row's dual, or retire the row. Returns how many stay, and their extreme gradients.

    A gradient depends on the step just before it, and waiting for that would take most of the time. So the weights
    lag one step behind, and the gradient is corrected for that step afterwards.
    """
    highest, lowest, place = -np.inf, np.inf, 0
    row = queue[0]
    previous = point = points[row]
    gradient, owed = _dot(point, weights) - 1, 0.0
    while place < active:
        dual, change = duals[row], 0.0
        if ((dual == 0) & (gradient > ceiling)) | ((dual == _PENALTY) & (gradient < floor)):
            active -= 1
            following = queue[np.uint32(active)]
            queue[np.uint32(place)], queue[np.uint32(active)] = following, row
        else:
            place += 1
            following = queue[np.uint32(place)]
            projected = _clipped(gradient, 0.0 if dual == _PENALTY else -np.inf, 0.0 if dual == 0 else np.inf)
            highest, lowest = projected if projected > highest else highest, projected if projected < lowest else lowest
            if abs(gradient) > _LEAST_GRADIENT:
                # The next row waits for the change, so it comes first. The sum still meets either bound exactly.
                change = _clipped(gradient * -steps[row], -dual, _PENALTY - dual)
                duals[row] = dual + change
        coming = points[following]
        lagging, overlap = _catch_up(weights, owed, previous, point, coming)
        previous, point, row = point, coming, following
        owed, gradient = change, lagging + change * overlap
    _catch_up(weights, owed, previous, point, point)
    return active, highest, lowest


@lean_kernel
def _catch_up(weights: Floats, owed: float, previous: Floats, point: Floats, following: Floats) -> tuple[float, float]:
    """Take the `previous` point's step. Returns the `following` point's gradient, and what a step of `point` adds."""
    factor, gradient, overlap = lanes.filled(owed), lanes.filled(-1 / LANES), lanes.filled(0.0)
    # The step is `LANES`. If the compiler could see that, it would unroll a loop that is too short to gain by it.
    at, step = 0, LANES * weights.strides[0] // _BYTES
    while at < len(weights):
        moved = lanes.add_product(lanes.load(weights, at), factor, lanes.load(previous, at))
        gradient = lanes.add_product(gradient, moved, lanes.load(following, at))
        overlap = lanes.add_product(overlap, lanes.load(point, at), lanes.load(following, at))
        lanes.store(weights, at, moved)
        at += step
    return lanes.total(gradient), lanes.total(overlap)


@lean_kernel
def _dot(first: Floats, second: Floats) -> float:
    sums = lanes.filled(0.0)
    for group in range(len(first) // LANES):
        sums = lanes.add_product(sums, lanes.load(first, LANES * group), lanes.load(second, LANES * group))
    return float(lanes.total(sums))


@lean_kernel
def _clipped(value: float, low: float, high: float) -> float:
    """`min` and `max` would also look out for NaN, which takes longer."""
    value = value if value > low else low
    return value if value < high else high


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
