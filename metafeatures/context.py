"""What the features of one measurement share, and what a changed column or label leaves valid of it."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metafeatures.arrays import Flags, Floats, Indices, Ints
from metafeatures.kernels.changes import all_finite, same_ranks
from metafeatures.kernels.information import bin_count, update_information
from metafeatures.kernels.sorting import mended, sorted_rows
from metafeatures.kernels.statistical import update_statistics
from metafeatures.kernels.tree import Tree, grow_tree

Value = TypeVar("Value")
Intermediate = Callable[["Context"], Value]
Aspect = Literal["values", "ranks", "labels"]

_EVERYTHING = frozenset(("values", "labels"))
_BLOCK_CELLS = 2**13

# glibc hands freed memory back to the system, unless it has seen a larger block freed. Without this one, which is
# never touched, a table of 10,000 rows would spend a third of each measurement in fetching the same pages again.
np.empty(16 * 2**20, np.uint8)


class UndefinedError(Exception):
    """An intermediate does not exist for this table, so every feature that reads it is NaN."""


class TooLargeError(Exception):
    """An intermediate is past its limit for this table, which is then refused with this message."""


def intermediate(*reads: Aspect) -> Callable[[Intermediate[Value]], Intermediate[Value]]:
    """Declare all that a function of the context depends on. While that stays the same, a search keeps its value."""

    def declare(function: Intermediate[Value]) -> Intermediate[Value]:
        vars(function)["reads"] = frozenset(reads)
        return function

    return declare


class Context:
    """One table under measurement. ``context[function]`` is ``function(context)``, computed once.

    Attributes
    ----------
    X, y : ndarray
        As they were given.
    columns : ndarray, (columns, rows)
        `X` in the one layout and type for which kernels are compiled.
    nominal : tuple of int
        The columns that hold codes. Most features read them as numbers all the same.
    level_order : tuple of tuple of float
        For each of those, its codes in the order in which their words sort as text. If empty, the codes' own order.
    gaps : ndarray of bool or None, (rows, columns)
        The cells that were missing, and have been filled.
    seed : int
        pymfe's ``random_state``.
    changed, relabelled : ndarray, bool
        Where there is an `earlier` table, the columns that differ from its, and whether any label does.
    values : ndarray
        The measured vector, once it is complete.
    """

    values: Floats
    changed: Ints
    relabelled: bool

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        nominal: tuple[int, ...] = (),
        level_order: tuple[tuple[float, ...], ...] = (),
        gaps: Flags | None = None,
        seed: int = 0,
    ) -> None:
        self.X, self.y = np.asarray(X, dtype=np.float64), np.asarray(y)
        # Kernels check no bounds.
        if self.X.ndim != 2 or self.X.size == 0 or self.y.shape != self.X.shape[:1]:
            raise ValueError(f"X must be (rows, columns) and y (rows,), not {self.X.shape} and {self.y.shape}.")
        self.columns = _transposed(self.X)
        self.columns.setflags(write=False)
        self.width, self.rows = self.columns.shape
        self.nominal, self.level_order, self.gaps, self.seed = nominal, level_order, gaps, seed
        self._found: dict[Intermediate[Any], Any] = {}
        self._earlier: dict[Intermediate[Any], Any] = {}

    def __getitem__(self, function: Intermediate[Value]) -> Value:
        if function not in self._found:
            self._found[function] = function(self)
        return self._found[function]

    def found(self) -> dict[str, Any]:
        """The intermediates that have been computed, by name."""
        return {getattr(function, "__name__", ""): value for function, value in self._found.items()}

    def is_comparable(self, other: "Context") -> bool:
        """Whether the two tables differ in nothing but values and labels."""
        same_gaps = self.gaps is other.gaps or np.array_equal(np.asarray(self.gaps), np.asarray(other.gaps))
        same_kinds = self.nominal == other.nominal and self.level_order == other.level_order
        return self.columns.shape == other.columns.shape and same_kinds and same_gaps

    def follow(self, earlier: "Context", changed: Ints, *, relabelled: bool) -> None:
        """Take what is still valid from a comparable table, which differs in the `changed` columns."""
        self._earlier, self.changed, self.relabelled = earlier._found, changed, relabelled
        intact = set() if relabelled else {"labels"}
        if len(changed) == 0:
            intact |= {"values", "ranks"}
        elif order in self._earlier and same_ranks(self.columns, earlier.columns, self._earlier[order], changed):
            intact.add("ranks")
        for function, value in self._earlier.items():
            if getattr(function, "reads", _EVERYTHING) <= intact:
                self._found[function] = value

    def forget_earlier(self) -> None:
        """Let go of the earlier table, or a search would keep every one of them alive."""
        self._earlier = {}

    def earlier(self, function: Intermediate[Value]) -> Value | None:
        """An intermediate of the table that this one follows, to be copied and updated where that is cheaper."""
        return self._earlier.get(function)

    @property
    def order(self) -> Indices:
        """The rows that sort each column, (columns, rows)."""
        return self[order]

    @property
    def moments(self) -> "Moments":
        return self[moments]

    @property
    def bins(self) -> "Bins":
        return self[bins]

    @property
    def tree(self) -> Tree:
        """scikit-learn's unpruned decision tree."""
        return self[tree]


def _transposed(X: Floats) -> Floats:
    """NumPy reads the whole table for each column, so a large one is copied in blocks that stay in the cache."""
    if X.size <= 8 * _BLOCK_CELLS or X.flags.f_contiguous:
        return np.ascontiguousarray(X.T)
    columns, step = np.empty(X.shape[::-1]), max(_BLOCK_CELLS // X.shape[1], 64)
    for first in range(0, len(X), step):
        columns[:, first : first + step] = X[first : first + step].T
    return columns


class Classes(NamedTuple):
    """Each row's class, numbered from 0, and each class's size."""

    codes: Indices
    counts: Ints


class Moments(NamedTuple):
    """`unit` is each column centred, and scaled to length 1. `correlation` is signed."""

    unit: Floats
    skewness: Floats
    kurtosis: Floats
    correlation: Floats


class Bins(NamedTuple):
    """What pymfe's equal-frequency bins tell of each column."""

    entropy: Floats
    information: Floats
    binary: Flags


@intermediate("values")
def finite_columns(context: Context) -> Floats:
    """The columns, unless a gap or an infinity leaves their order and moments meaningless."""
    if not all_finite(context.columns):
        raise UndefinedError
    return context.columns


@intermediate("labels")
def classes(context: Context) -> Classes:
    labels: NDArray[Any] = context.y
    # Labels that are codes already need no sort. Read as unsigned, a negative one is the largest.
    if labels.dtype == np.int64 and 0 <= labels[labels.view(np.uint64).argmax()] < len(labels):
        counts = np.bincount(labels)
        if np.count_nonzero(counts) == len(counts):
            return Classes(labels.astype(np.uint32), counts)
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return Classes(codes.astype(np.uint32), counts)


@intermediate("ranks")
def order(context: Context) -> Indices:
    columns, earlier = context[finite_columns], context.earlier(order)
    return sorted_rows(columns) if earlier is None else mended(columns, earlier.copy(), context.changed)


@intermediate("values")
def moments(context: Context) -> Moments:
    width, earlier = context.width, context.earlier(moments)
    if earlier is None:
        found = Moments(np.empty(context.columns.shape), np.empty(width), np.empty(width), np.empty((width, width)))
    else:
        found = Moments(*[part.copy() for part in earlier])
    update_statistics(context[finite_columns], np.arange(width) if earlier is None else context.changed, *found)
    return found


@intermediate("values", "labels")
def bins(context: Context) -> Bins:
    width, earlier = context.width, context.earlier(bins)
    if earlier is None or context.relabelled:
        found, stale = Bins(np.empty(width), np.empty(width), np.empty(width, np.bool_)), np.arange(width)
    else:
        found, stale = Bins._make(part.copy() for part in earlier), context.changed
    columns = context[finite_columns]
    entropy, information, binary = found
    update_information(
        columns, context[order], *context[classes], bin_count(context.rows), stale, entropy, information, binary
    )
    return found


@intermediate("ranks", "labels")
def tree(context: Context) -> Tree:
    codes, counts = context[classes]
    return grow_tree(context[finite_columns], context[order], codes, len(counts), context.seed)


SHARED: dict[str, Intermediate[Any]] = {function.__name__: function for function in (order, moments, bins, tree)}
"""The intermediates that a feature can name among its `needs`."""
