"""What differs between two tables of one shape, so that only that is measured again."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel
from metafeatures.kernels.tree import apart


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
            if not (tied or (apart(new[low], new[high]) and apart(old[low], old[high]))):
                return False
    return True
