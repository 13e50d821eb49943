"""What each row's distances say about its surroundings.

A `block` holds the distances from some rows to all rows, as the integers that have their bits.
"""

import numpy as np

from metafeatures.arrays import Bits, Flags, Floats, Indices, Ints, Singles
from metafeatures.jit import kernel, lean_kernel

_INFINITY = int(np.float32(np.inf).view(np.int32))
_USUAL_RADIUS = int(np.float32(0.18).view(np.int32))
_INTERPOLATIONS = 10


@kernel
def nearest_by_class(block: Bits, first: int, codes: Indices, found: Bits) -> None:
    """Fill in `found`, (5, rows): the nearest friend and enemy, their distances, and the size of the local set."""
    labels = codes.copy()
    for place in range(len(block)):
        row, lengths = first + place, block[place]
        own, count = codes[row], np.int32(len(codes))
        to_friend = to_enemy = np.int32(_INFINITY)
        # For this pass the row has a class of its own, which is neither a friend's nor an enemy's.
        labels[row] = ~own
        for other in range(len(codes)):
            to_friend = min(to_friend, lengths[other] if labels[other] == own else np.int32(_INFINITY))
            to_enemy = min(to_enemy, lengths[other] if codes[other] != own else np.int32(_INFINITY))
        friend = enemy = count
        for other in range(len(codes)):
            friend = min(friend, np.int32(other) if (lengths[other] == to_friend) & (labels[other] == own) else count)
            enemy = min(enemy, np.int32(other) if (lengths[other] == to_enemy) & (codes[other] != own) else count)
        labels[row] = own
        found[0, row], found[1, row] = friend if friend < count else row, enemy
        found[2, row], found[3, row], found[4, row] = to_friend, to_enemy, _count_within(lengths, int(to_enemy) - 1)


@kernel
def between_classes(edges: Ints, codes: Indices) -> Flags:
    """The rows at either end of an edge that joins two classes."""
    is_borderline = np.zeros(len(codes), np.bool_)
    for one, other in edges:
        if codes[one] != codes[other]:
            is_borderline[one] = is_borderline[other] = True
    return is_borderline


@kernel
def mean_squashed_ratio(to_friend: Singles, to_enemy: Singles) -> float:
    """The mean of r / (1 + r) for the ratios r of the two, which is 1 where a ratio is infinite."""
    rest = 0.0
    for row in range(len(to_friend)):
        rest += 1 / (1 + float(to_friend[row] / to_enemy[row]))
    return 1 - rest / len(to_friend)


@lean_kernel
def _count_within(lengths: Bits, radius: int) -> int:
    count, limit = np.int32(0), np.int32(radius)
    for other in range(len(lengths)):
        count = np.int32(count + np.int32(lengths[other] <= limit))
    return int(count)


@kernel
def counts_within(block: Bits, radii: Bits) -> Ints:
    """How many rows lie within each row's radius, itself included."""
    counts = np.empty(len(block), np.int64)
    for place in range(len(block)):
        counts[place] = _count_within(block[place], radii[place])
    return counts


@kernel
def radii_holding(block: Bits, wanted: int, radii: Bits, tied: Flags) -> None:
    """Turn guesses into radii that hold `wanted` rows. Where a tie leaves none, they hold the rows before the tie.

    A row whose guess is 0 starts from the radius of an earlier row.
    """
    usual = _USUAL_RADIUS
    for place in range(len(block)):
        radii[place], tied[place] = _radius_holding(block[place], wanted, radii[place] or usual)
        usual = radii[place] if radii[place] > 0 else usual


@lean_kernel
def _radius_holding(lengths: Bits, wanted: int, guess: int) -> tuple[int, bool]:
    """Counting is so much quicker than partitioning that a search by interpolation wins."""
    low, high, below, above, steps = -1, _INFINITY, 0, len(lengths), 0
    while True:
        count = _count_within(lengths, guess)
        if count == wanted:
            return guess, False
        if count < wanted:
            low, below = guess, count
        else:
            high, above = guess, count
        steps += 1
        if steps > 3:
            least, most = _extremes_between(lengths, low, high)
            if least == most:
                return least - 1, True
            low, high = least - 1, most
        if steps > _INTERPOLATIONS:
            guess = (low + high) // 2
        elif low < 0 or high == _INFINITY:
            # Adding 2**23 to a float's bits doubles it.
            guess += int(2**22 * (wanted - count) / (wanted + count) * 1.5 * steps)
        else:
            guess = low + int((high - low) * (wanted - below) / (above - below))
        guess = min(max(guess, low + 1), high - 1) if high - low > 1 else high


@lean_kernel
def _extremes_between(lengths: Bits, low: int, high: int) -> tuple[int, int]:
    """The least length above `low`, and the greatest up to `high`."""
    least, most, floor, ceiling = np.int32(_INFINITY), np.int32(0), np.int32(low), np.int32(high)
    for other in range(len(lengths)):
        least = min(least, lengths[other] if lengths[other] > floor else np.int32(_INFINITY))
        most = max(most, lengths[other] if lengths[other] <= ceiling else np.int32(0))
    return int(least), int(most)


@kernel
def sphere_radii(enemy: Bits, to_enemy: Singles) -> Singles:
    """Each row's sphere grows until it touches its nearest enemy's. Radii are rounded down to compare as float32."""
    rows = len(enemy)
    radii: Floats = np.full(rows, -1.0)
    chain, rounded = np.empty(rows, np.int64), np.empty(rows, np.float32)
    for start in range(rows):
        row, depth = start, 0
        # Ties go to the first row, so every chain of nearest enemies ends in a mutual pair.
        while radii[row] < 0 and enemy[enemy[row]] != row:
            chain[depth], row, depth = row, enemy[row], depth + 1
        if radii[row] < 0:
            radii[row] = 0.5 * to_enemy[row]
        for step in range(depth - 1, -1, -1):
            radii[chain[step]] = abs(to_enemy[chain[step]] - radii[enemy[chain[step]]])
        nearest = np.float32(radii[start])
        rounded[start] = nearest if nearest <= radii[start] else np.nextafter(nearest, np.float32(0))
    return rounded
