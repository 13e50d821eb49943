"""A graph over the rows, with one bit for each pair: its edges, triangles and leading eigenvector."""

import numpy as np
from numpy.typing import NDArray

from metafeatures import lanes
from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel, summing_kernel

Words = NDArray[np.uint64]
Bytes = NDArray[np.uint8]

_ONE = np.uint64(1)
# Multiplying eight bytes of 0 or 1 by this gathers them as the bits of the top byte.
_GATHER = np.uint64(0x0102040810204080)
_LANCZOS_STEPS, _RESTARTS, _TOLERANCE = 64, 30, 1e-8


@kernel
def link_within(block: NDArray[np.int32], first: int, radii: NDArray[np.int32], links: Bytes) -> None:
    """Link the block's rows to those that differ from them, and lie within the radius of either."""
    flags = np.zeros(8 * links.shape[1], np.uint8)
    eights = flags.view(np.uint64)
    for place in range(len(block)):
        lengths, own, linked = block[place], radii[first + place], links[first + place]
        for other in range(len(lengths)):
            flags[other] = (lengths[other] > 0) & (lengths[other] <= max(own, radii[other]))
        for byte in range(len(linked)):
            linked[byte] |= eights[byte] * _GATHER >> np.uint64(56)


@kernel
def link_chosen(block: NDArray[np.float32], rows: Ints, chosen: Ints, links: Bytes) -> None:
    """Link each of `rows` to those of its `chosen` rows that differ from it."""
    for place in range(len(rows)):
        row = rows[place]
        for other in chosen[place]:
            if block[place, other] > 0:
                links[row, other >> 3] |= 1 << (other & 7)
                links[other, row >> 3] |= 1 << (row & 7)


@kernel
def within_classes(links: Words, codes: Indices, classes: int) -> tuple[Words, Ints]:
    """The links between rows of one class, and each row's number of them."""
    rows, words = links.shape
    members, edges = np.zeros((classes, words), np.uint64), np.empty((rows, words), np.uint64)
    degrees = np.zeros(rows, np.int64)
    for row in range(rows):
        members[codes[row], row >> 6] |= _ONE << np.uint64(row & 63)
    for row in range(rows):
        for word in range(words):
            edges[row, word] = links[row, word] & members[codes[row], word]
            degrees[row] += _bit_count(edges[row, word])
    return edges, degrees


@kernel
def count_triangles(edges: Words) -> int:
    """Each is counted once, from its last row through its middle one."""
    count = 0
    for row in range(len(edges)):
        own = edges[row]
        for word in range((row >> 6) + 1):
            waiting = own[word] if word < row >> 6 else own[word] & ((_ONE << np.uint64(row & 63)) - _ONE)
            while waiting:
                before = (waiting - _ONE) & ~waiting
                theirs = edges[np.uint32(64 * word + _bit_count(before))]
                count += _bit_count(own[word] & theirs[word] & before)
                for earlier in range(word):
                    count += _bit_count(own[earlier] & theirs[earlier])
                waiting &= waiting - _ONE
    return count


@lean_kernel
def _bit_count(word: np.uint64) -> int:
    """LLVM knows this idiom, and emits one instruction for it."""
    word -= word >> _ONE & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + (word >> np.uint64(2) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))  # type: ignore[return-value]


@kernel
def leading_scores(edges: Words, degrees: Ints, codes: Indices, counts: Ints) -> Floats:
    """The leading eigenvector, with a largest entry of 1. No edge joins two classes, so it lies in one."""
    scores, largest = np.ones(len(codes)), 0.0
    promise, most_edges, members = np.zeros(len(counts)), np.zeros(len(counts)), np.empty(len(codes), np.int64)
    for row in range(len(codes)):
        promise[codes[row]] += degrees[row] ** 2 / counts[codes[row]]
        most_edges[codes[row]] = max(most_edges[codes[row]], degrees[row])
    for _ in range(len(counts)):
        label, size = promise.argmax(), 0
        promise[label] = -1
        if most_edges[label] <= largest:
            continue
        for row in range(len(codes)):
            members[size] = row
            size += codes[row] == label
        value, vector = _leading_eigenvector(edges, members[:size], degrees, largest)
        if value > largest:
            scores, largest, top = np.zeros(len(codes)), value, vector.max()
            for place in range(size):
                scores[members[place]] = abs(vector[place]) / top
    return scores


@subkernel
def _leading_eigenvector(edges: Words, members: Ints, degrees: Ints, to_beat: float) -> tuple[float, Floats]:
    """The largest eigenvalue among `members`, which have no other neighbours, and its vector over them.

    This is Lanczos's method, restarted. It gives up once the value is plainly below `to_beat`.
    """
    size = len(members)
    basis, vector = np.empty((_LANCZOS_STEPS + 1, size)), np.empty(size)
    diagonal, beside, mixture = np.empty(_LANCZOS_STEPS), np.empty(_LANCZOS_STEPS), np.empty(_LANCZOS_STEPS)
    sums, spread = np.zeros((8, 256)), np.zeros(64 * edges.shape[1])
    for place in range(size):
        vector[place] = degrees[members[place]]
    value, steps, is_settled = 0.0, 0, False
    for _ in range(_RESTARTS):
        _scale(vector, 1 / np.sqrt(_dot(vector, vector)), basis[0])
        for steps in range(1, _LANCZOS_STEPS + 1):
            latest, following = basis[steps - 1], basis[steps]
            _multiply(edges.view(np.uint8), members, latest, spread, sums, following)
            diagonal[steps - 1] = _dot(latest, following)
            _add(following, -diagonal[steps - 1], latest)
            if steps > 1:
                _add(following, -beside[steps - 2], basis[steps - 2])
            beside[steps - 1] = np.sqrt(_dot(following, following))
            above = max(value, diagonal[steps - 1]) + beside[steps - 2] if steps > 1 else diagonal[0]
            value = _top_of_tridiagonal(diagonal[:steps], beside, above, mixture)
            residual = beside[steps - 1] * mixture[steps - 1]
            is_settled = residual <= _TOLERANCE * value or value + 1000 * residual < to_beat
            if is_settled:
                break
            _scale(following, 1 / beside[steps - 1], following)
        _scale(vector, 0.0, vector)
        for step in range(steps):
            _add(vector, mixture[step], basis[step])
        if is_settled:
            break
    return value, vector


@lean_kernel
def _multiply(edges: Bytes, members: Ints, vector: Floats, spread: Floats, sums: Floats, product: Floats) -> None:
    """The members' part of the adjacency matrix times a vector, which is `spread` over all rows.

    A byte of `edges` picks one of the 256 `sums` of eight entries. Looking that up is quicker than visiting each bit.
    """
    for place in range(len(members)):
        spread[np.uint64(members[place])], product[place] = vector[place], 0.0
    for first in range(0, edges.shape[1], 8):
        for byte in range(8):
            _sum_subsets(spread, 8 * (first + byte), sums[byte])
        for place in range(len(members)):
            row, total = np.uint64(members[place]), 0.0
            for byte in range(8):
                total += sums[byte, edges[row, np.uint64(first + byte)]]
            product[place] += total


@lean_kernel
def _sum_subsets(values: Floats, first: int, sums: Floats) -> None:
    """For each byte, the sum of those of eight values whose bits it has."""
    sums[1], sums[2], sums[3] = values[first], values[first + 1], values[first] + values[first + 1]
    for bit in range(2, 8):
        added = lanes.filled(values[first + bit])
        for lower in range(0, 1 << bit, lanes.LANES):
            lanes.store(sums, (1 << bit) + lower, lanes.load(sums, lower) + added)


@subkernel
def _top_of_tridiagonal(diagonal: Floats, beside: Floats, value: float, vector: Floats) -> float:
    """The largest eigenvalue, by Newton's method from a `value` above it. Its unit vector is left in `vector`."""
    size = len(diagonal)
    for _ in range(200):
        # From the last entry upwards the entries grow, which keeps the recurrence stable.
        entry, slope, below, slope_below, squares = 1.0, 0.0, 0.0, 0.0, 0.0
        for place in range(size - 1, -1, -1):
            vector[place], squares = entry, squares + entry * entry
            gap, factor = value - diagonal[place], 1 / beside[place - 1] if place else 1.0
            slope, slope_below = (gap * slope + entry - beside[place] * slope_below) * factor, slope
            entry, below = (gap * entry - beside[place] * below) * factor, entry
        value -= entry / slope
        if not entry / slope > 1e-14 * value:
            break
    _scale(vector[:size], 1 / np.sqrt(squares), vector)
    return value


@summing_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@lean_kernel
def _add(total: Floats, factor: float, vector: Floats) -> None:
    for place in range(len(total)):
        total[place] += factor * vector[place]


@lean_kernel
def _scale(vector: Floats, factor: float, scaled: Floats) -> None:
    for place in range(len(vector)):
        scaled[place] = factor * vector[place]
