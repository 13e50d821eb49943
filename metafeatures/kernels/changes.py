"""What differs between two tables of one shape, so that only that is measured again."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.tree import RESOLUTION

# Insertion sort beats a new sort until it has shifted about this many entries per row.
_SHIFTS_PER_ROW = 3


@kernel
def changed_columns(columns: Floats, before: Floats) -> Ints:
    """The numbers of the columns in which any cell differs."""
    changed = np.empty(len(columns), np.int64)
    count = 0
    for column in range(len(columns)):
        differs = False
        for row in range(columns.shape[1]):
            differs |= columns[column, row] != before[column, row]
        changed[count] = column
        count += differs
    return changed[:count]


@kernel
def all_finite(columns: Floats) -> bool:
    """As ``np.isfinite(columns).all()``, whose two calls cost more than the scan of a small table."""
    finite = True
    for column in range(len(columns)):
        for row in range(columns.shape[1]):
            finite &= abs(columns[column, row]) < np.inf
    return finite


@kernel
def same_ranks(columns: Floats, before: Floats, order: Indices, changed: Ints) -> bool:
    """Whether the changed columns rank and tie their rows as before, which is all that the tree reads."""
    for column in changed:
        new, old, rows = columns[column], before[column], order[column]
        for position in range(1, len(rows)):
            low, high = rows[position - 1], rows[position]
            tied = new[low] == new[high] and old[low] == old[high]
            if not (tied or (_apart(new[low], new[high]) and _apart(old[low], old[high]))):
                return False
    return True


@lean_kernel
def _apart(low: float, high: float) -> bool:
    return bool(np.float32(high) > np.float32(low) + RESOLUTION)


@kernel
def mend_order(columns: Floats, order: Indices, changed: Ints) -> Ints:
    """Re-sort in place the columns in which few rows moved. Returns those that need a full sort."""
    unsorted = np.empty_like(changed)
    count = 0
    for column in changed:
        unsorted[count] = column
        count += not _insertion_sort(columns[column], order[column])
    return unsorted[:count]


@lean_kernel
def _insertion_sort(values: Floats, rows: Indices) -> bool:
    allowance = _SHIFTS_PER_ROW * len(rows)
    for position in range(1, len(rows)):
        row, place = rows[position], position
        while place > 0 and values[rows[place - 1]] > values[row]:
            rows[place] = rows[place - 1]
            place -= 1
        rows[place] = row
        allowance -= position - place
        if allowance < 0:
            return False
    return True
