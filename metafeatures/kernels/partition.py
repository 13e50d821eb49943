"""Dividing a node's rows between its children, in the order that they have."""

import numpy as np
from numpy.typing import NDArray

from metafeatures import lanes
from metafeatures.arrays import Indices
from metafeatures.jit import lean_kernel
from metafeatures.lanes import NARROW_LANES

Sides = NDArray[np.uint8]

PADDING = 2 * NARROW_LANES
"""Whole lanes are read and written, so this many valid entries must follow a stretch. They are left as they were."""

BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
"""The eight bits of each byte, from the lowest."""

# For each byte, the places of its ones and then of its zeros.
_ONES_FIRST = np.argsort(1 - BITS, kind="stable").astype(np.uint32).ravel()
_ONES = BITS.sum(axis=1, dtype=np.uint8)


@lean_kernel
def partition_by_eights(entries: Indices, start: int, cut: int, end: int, goes_left: Sides, spare: Indices) -> None:
    """Move the ``cut - start`` entries of a stretch that go left to its front."""
    beyond, left = lanes.load(entries, end), start
    coming = _sides_of(entries, start, goes_left)
    for position in range(start, end, NARROW_LANES):
        # Looking up sides takes longest, so it runs a step ahead of the stores that wait for it.
        sides, coming = coming, _sides_of(entries, position + NARROW_LANES, goes_left)
        eight, count = lanes.load(entries, position), _ONES[np.uint64(sides)]
        lefts = lanes.take(eight, lanes.load(_ONES_FIRST, NARROW_LANES * sides))
        rights = lanes.take(eight, lanes.load(_ONES_FIRST, NARROW_LANES * (255 - sides)))
        lanes.store(entries, left, lefts)
        lanes.store(spare, position - left, rights)
        left += count
    for position in range(cut, end, NARROW_LANES):
        lanes.store(entries, position, lanes.load(spare, position - cut))
    lanes.store(entries, end, beyond)


@lean_kernel
def _sides_of(entries: Indices, position: int, goes_left: Sides) -> int:
    """A byte with a bit for each of eight entries."""
    sides = 0
    for lane in range(NARROW_LANES):
        sides += goes_left[entries[np.uint64(position + lane)]] << lane
    return sides


@lean_kernel
def partition_singly(entries: Indices, start: int, cut: int, end: int, goes_left: Sides, spare: Indices) -> None:
    """`partition_by_eights`, for a processor that cannot rearrange lanes."""
    left = np.uint64(start)
    for position in range(np.uint64(start), np.uint64(end)):
        # The entry is written to both sides, as a branch here would be mispredicted half the time.
        entry = entries[position]
        entries[left] = spare[position - left] = entry
        left += goes_left[entry]
    for moved in range(np.uint64(end - cut)):
        entries[left + moved] = spare[moved]


partition = partition_by_eights if lanes.CAN_TAKE else partition_singly
