"""Sorting the rows of every column.

NumPy sorts integers several times faster than it argsorts floats. So a rounded value and its row are packed into one
integer, and what the rounding leaves out of order is mended afterwards.
"""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel

# Longer tables leave a short key too few bits for its value.
_MOST_SHORT_KEYS = 2**15
# From here on, a second try with long keys is quicker than an argsort.
_LEAST_RETRIED = 2000
# From here on, a radix sort beats NumPy's by enough to be worth the compiling.
_LEAST_BY_RADIX = 2000
# Insertion sort beats a new sort until it has shifted about this many entries per row.
_SHIFTS_PER_ROW = 3


def sorted_rows(columns: Floats) -> Indices:
    """The rows that sort each of some finite columns."""
    width, length = columns.shape
    if length > _MOST_SHORT_KEYS:
        return mended(columns, rough_order(columns), np.arange(width))
    order = _order_by_steps(columns)
    # An outlier crowds its column's other values into a few steps.
    crowded = _mend(columns, order, np.arange(width))
    if len(crowded) == 0:
        return order
    if length >= _LEAST_RETRIED:
        again = columns[crowded]
        again.setflags(write=False)
        order[crowded] = rough_order(again)
    return mended(columns, order, crowded)


def mended(columns: Floats, order: Indices, unsure: Ints) -> Indices:
    """`order`, after sorting it in place for the `unsure` columns. That is quick where few rows have to move."""
    for column in _mend(columns, order, unsure).tolist():
        order[column] = columns[column].argsort()
    return order


def rough_order(columns: Floats) -> Indices:
    """The rows that sort each column, but for values that float32 cannot tell apart."""
    keys = _long_keys(columns)
    keys.sort()
    return keys.astype(np.uint32)


def _order_by_steps(columns: Floats) -> Indices:
    """`rough_order` by keys of half the size, which sort twice as fast."""
    row_bits = (columns.shape[1] - 1).bit_length() or 1
    keys = _short_keys(columns, row_bits)
    if columns.shape[1] >= _LEAST_BY_RADIX:
        _radix_sort(keys, row_bits)
    else:
        keys.sort()
        keys &= 2**row_bits - 1
    return keys


@kernel
def _long_keys(columns: Floats) -> Ints:
    keys = np.empty(columns.shape, np.int64)
    for column in range(columns.shape[0]):
        for row in range(columns.shape[1]):
            value = np.int64(np.float32(columns[column, row]).view(np.int32))
            # Flipping a negative float's other bits makes the integers sort as the floats do.
            keys[column, row] = (value ^ ((value >> 31) & 0x7FFFFFFF)) << 32 | row
    return keys


@kernel
def _short_keys(columns: Floats, row_bits: int) -> Indices:
    """The bits that the row leaves free divide a column's range into equal steps."""
    keys, last = np.empty(columns.shape, np.uint32), float((1 << (32 - row_bits)) - 1)
    for column in range(len(columns)):
        low = high = columns[column, 0]
        for row in range(columns.shape[1]):
            value = columns[column, row]
            low, high = value if value < low else low, value if value > high else high
        scale = last / (high - low)
        for row in range(columns.shape[1]):
            step = (columns[column, row] - low) * scale
            # A range that is 0 or overflows gives NaN, which this turns into the last step.
            keys[column, row] = np.int32(step if step < last else last) << row_bits | row
    return keys


@kernel
def _radix_sort(keys: Indices, row_bits: int) -> None:
    """Replace each column's keys by their sorted rows. A step is two digits, and the lower one is sorted first."""
    digit_bits = (33 - row_bits) // 2
    spare, places = np.empty(keys.shape[1], np.uint32), np.empty(1 << digit_bits, np.uint32)
    for column in range(len(keys)):
        _counting_sort(keys[column], row_bits, places, (1 << 32) - 1, spare)
        _counting_sort(spare, row_bits + digit_bits, places, (1 << row_bits) - 1, keys[column])


@lean_kernel
def _counting_sort(keys: Indices, shift: int, places: Indices, kept_bits: int, ordered: Indices) -> None:
    """Fill `ordered` with some bits of the keys, in the stable order of the digit at `shift`."""
    last, total = len(places) - 1, 0
    places[:] = 0
    for position in range(len(keys)):
        places[np.uint64(keys[position] >> shift & last)] += 1
    for entry in range(len(places)):
        places[entry], total = total, total + places[entry]
    for position in range(len(keys)):
        key = keys[position]
        digit = np.uint64(key >> shift & last)
        place = places[digit]
        ordered[place], places[digit] = key & kept_bits, place + 1


@kernel
def _mend(columns: Floats, order: Indices, unsure: Ints) -> Ints:
    """Re-sort in place the columns in which few rows moved. Returns those that need a full sort."""
    unsorted = np.empty(len(unsure), np.int64)
    count = 0
    for column in unsure:
        unsorted[count] = column
        count += not _insertion_sort(columns[column], order[column])
    return unsorted[:count]


@lean_kernel
def _insertion_sort(values: Floats, rows: Indices) -> bool:
    allowance, highest = _SHIFTS_PER_ROW * len(rows), -np.inf
    for position in range(len(rows)):
        row, place = rows[position], position
        if values[row] >= highest:
            highest = values[row]
            continue
        while place > 0 and values[rows[np.uint64(place - 1)]] > values[row]:
            rows[np.uint64(place)] = rows[np.uint64(place - 1)]
            place -= 1
        rows[np.uint64(place)] = row
        allowance -= position - place
        if allowance < 0:
            return False
    return True
