"""Whether two tables are versions of one, by their content. No test depends on which column is the class."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Floats

Keys = NDArray[np.uint64]

# A column with more different values is continuous, and one with no more is discrete.
_MOST_DISCRETE_VALUES = 12
_PROBES, _LEAST_KEYS, _SHARED = 200, 8, 0.3
# Unrelated tables share few rows if the columns could form this many times more than there are.
_SPARE_ROWS = 32
_COMPARED_ROWS, _COMPARED_COLUMNS = 200, 100
_ONE_POPULATION = "columns of the same distributions"


@dataclass(frozen=True, eq=False)
class Sketch:
    """What is kept of a table in order to recognise it.

    Attributes
    ----------
    shape : tuple of int
    rows, values : ndarray
        Sorted hashes of its rows, and of its values that have many digits.
    continuous, discrete : Counter
        Each column's form, which neither the order of rows, nor units, nor codes change.
    ranks : ndarray of shape (rows, columns)
        The first rows of the continuous columns, as ranks of unit length.
    moments : ndarray of shape (columns, 2)
        Each continuous column's mean and standard deviation.
    """

    shape: tuple[int, int]
    rows: Keys
    values: Keys
    continuous: Counter[tuple[float, ...]]
    discrete: Counter[tuple[float, ...]]
    ranks: Floats
    moments: Floats


def sketch_of(X: Floats) -> Sketch:
    counts = [np.unique(column, return_counts=True)[1] for column in X.T]
    is_continuous = np.array([len(one) > _MOST_DISCRETE_VALUES for one in counts])
    continuous = X[:, is_continuous]
    moments = np.column_stack([continuous.mean(axis=0), continuous.std(axis=0)])
    standard = (continuous - moments[:, 0]) / moments[:, 1]
    forms = np.column_stack([abs((standard**3).mean(axis=0)), (standard**4).mean(axis=0)]).round(4)
    return Sketch(
        (X.shape[0], X.shape[1]),
        _row_keys(X, counts),
        np.unique(_hashed(continuous[_has_many_digits(continuous)])),
        # Counters and designed experiments give symmetric columns, and equal counts, in unrelated tables.
        Counter(tuple(form) for form in forms.tolist() if form[0]),
        Counter(tuple(sorted(one.tolist())) for one in counts if len(one) <= _MOST_DISCRETE_VALUES and np.ptp(one)),
        _ranks(continuous[:_COMPARED_ROWS, :_COMPARED_COLUMNS]),
        moments[:_COMPARED_COLUMNS] if _kinds_of_column(moments[:_COMPARED_COLUMNS]) >= 3 else moments[:0],
    )


def similarity_evidence(first: Sketch, second: Sketch) -> str | None:
    """What shows that two tables are related, if anything does."""
    if first.shape[1] == second.shape[1] and _overlap(first.rows, second.rows):
        return "shared rows"
    if first.shape[0] == second.shape[0] and (_share_columns(first, second) or _are_aligned(first, second)):
        return "shared columns"
    if _overlap(first.values, second.values):
        return "shared values"
    return _ONE_POPULATION if _one_population(first, second) else None


def copies(made: Sketch, real: Sketch) -> bool:
    """Whether a synthetic table has content of a real one. It may well have its distributions without that."""
    return similarity_evidence(made, real) not in (None, _ONE_POPULATION)


def _hashed(values: Floats) -> Keys:
    # Single precision lets a copy through a text file keep its hashes. Adding zero turns -0.0 into 0.0.
    with np.errstate(over="ignore"):
        mixed = (values.astype(np.float32) + 0).view(np.uint32).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)


def _row_keys(X: Floats, counts: list[np.ndarray]) -> Keys:
    """Columns of equal counts are told apart by position, and continuous ones by their values alone, in any order."""
    entropy = -sum(float(one @ np.log(one / len(X))) / len(X) for one in counts)
    if entropy < math.log(_SPARE_ROWS * len(X)):
        return np.zeros(0, np.uint64)
    mostly_continuous = sum(len(one) > _MOST_DISCRETE_VALUES for one in counts) >= min(3, X.shape[1])
    places = np.uint64(1) if mostly_continuous else _hashed(np.arange(1.0, X.shape[1] + 1)) | np.uint64(1)
    return np.unique((_hashed(X) * places).sum(axis=1))


def _has_many_digits(values: Floats) -> NDArray[np.bool_]:
    """Over four significant ones, which unrelated tables seldom share."""
    with np.errstate(all="ignore"):
        leading = values / 10 ** (np.floor(np.log10(abs(values))) - 3)
        return np.asarray(abs(leading - leading.round()) > 1e-3)


def _overlap(first: Keys, second: Keys) -> bool:
    fewer, more = (first, second) if len(first) < len(second) else (second, first)
    if len(fewer) < _LEAST_KEYS:
        return False
    probes = fewer[:_PROBES]
    shared = np.count_nonzero(more.take(more.searchsorted(probes), mode="clip") == probes)
    return bool(shared >= max(_LEAST_KEYS, _SHARED * len(probes)))


def _share_columns(first: Sketch, second: Sketch) -> bool:
    """Among many continuous columns, one can agree by chance. Discrete ones often do, so most must agree."""
    continuous, discrete = (first.continuous & second.continuous).total(), (first.discrete & second.discrete).total()
    if continuous >= 2 or (continuous and min(first.continuous.total(), second.continuous.total()) <= 3):
        return True
    same_width = first.shape[1] <= 2 * second.shape[1] and second.shape[1] <= 2 * first.shape[1]
    return same_width and continuous + discrete >= max(3, 0.75 * min(first.shape[1], second.shape[1]))


def _ranks(columns: Floats) -> Floats:
    """Columns that follow the order of the rows, such as dates, agree in unrelated tables and are left out."""
    ranks = columns.argsort(axis=0, kind="stable").argsort(axis=0) - (len(columns) - 1) / 2
    order = np.arange(len(columns)) - (len(columns) - 1) / 2
    ranks = ranks / np.linalg.norm(order)
    return np.asarray(ranks[:, abs(order @ ranks) < 0.8 * np.linalg.norm(order)])


def _are_aligned(first: Sketch, second: Sketch) -> bool:
    """Whether half of the columns follow those of the other row by row, as after noise or a change of scale."""
    fewer, more = sorted((first.ranks, second.ranks), key=lambda ranks: ranks.shape[1])
    return bool(fewer.size and (abs(fewer.T @ more).max(axis=1) > 0.95).mean() >= 0.5)


def _alike(first: Floats, second: Floats, shift: float, ratio: float) -> NDArray[np.bool_]:
    """For each pair of columns, whether their means are within `shift` deviations, and those within `ratio`."""
    (means, spreads), (other_means, other_spreads) = first.T[:, :, None], second.T
    narrow, wide = np.minimum(spreads, other_spreads), np.maximum(spreads, other_spreads)
    return np.asarray((abs(means - other_means) <= shift * wide) & (wide <= ratio * narrow))


def _kinds_of_column(moments: Floats) -> int:
    """How many of the columns are far from each other in location or scale."""
    alike = _alike(moments, moments, 2, 2.5)
    kinds: list[int] = []
    for column in range(len(moments)):
        if not alike[column, kinds].any():
            kinds.append(column)
    return len(kinds)


def _one_population(first: Sketch, second: Sketch) -> bool:
    """Whether the tables may be samples of one, such as its training and test halves.

    Standardised columns all look alike, so this needs columns in units of their own.
    """
    fewer, more = sorted((first.moments, second.moments), key=len)
    if not len(fewer) or len(more) > 1.5 * len(fewer):
        return False
    alike = _alike(fewer, more, 0.4, 1.5)
    found = alike.any(axis=1)
    return bool(found.mean() >= 0.75 and alike.any(axis=0).mean() >= 0.6 and _kinds_of_column(fewer[found]) >= 3)
