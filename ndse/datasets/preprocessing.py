"""A cleaned table that still has its gaps, and the step from it to a `Dataset`."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from ndse.core.dataset import Column, Dataset, Floats, Ints, Schema, fill_gaps, is_whole
from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.io.cells import number_of, sort_key
from ndse.io.raw import listing

logger = logging.getLogger(__name__)

# scikit-learn's tree works in float32, and cannot split between values that are closer than this.
_TREE_RESOLUTION = 1e-7
_FLOAT32_MAX = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Attribute:
    """One column, with NaN for each gap.

    For a nominal column, `values` are positions in `levels`. Declared levels keep the order of their
    declaration, also those that are unused or are numbers. Other levels are sorted.
    """

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    declared: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class CleanTable:
    """The labelled rows of a source, before gaps are filled, levels recoded and constant columns dropped.

    `y` holds positions in `classes`, which are sorted and all occur.
    """

    source: str
    attributes: tuple[Attribute, ...]
    label: str
    y: Ints
    classes: tuple[Any, ...]
    declared_classes: tuple[str, ...] | None = None


def prepare(table: CleanTable, log: logging.Logger = logger, *, verbatim: bool = False) -> Dataset:
    """Fill gaps with the median or mode, code words in sorted order, and drop constant columns.

    With `verbatim` the user's columns stay as they are: none is dropped or standardised, and declared levels
    stay levels even if they are numbers.
    """
    X = np.empty((len(table.y), len(table.attributes)), order="F")
    gaps = np.empty(X.shape, bool, order="F")
    columns: list[Column] = []
    constant, rescaled = [], []
    for attribute in table.attributes:
        column, values = _encode(attribute, keep_levels=verbatim)
        gaps[:, len(columns)] = np.isnan(values)
        values = fill_gaps(values[:, None], [column])[:, 0]
        if values.min() == values.max():
            constant.append(column.name)
            if not verbatim:
                continue
        if not (column.levels or verbatim) and (standard := _standardised_if_unresolved(values)) is not None:
            column, values = Column(column.name), standard
            rescaled.append(column.name)
        X[:, len(columns)] = values
        columns.append(column)
    X, gaps = (np.ascontiguousarray(cells[:, : len(columns)]) for cells in (X, gaps))
    if len(constant) == len(table.attributes):
        cause = f"{listing(constant)} never varies" if constant else "there is only the class column"
        raise InputError(f"{table.source} has no usable attribute: {cause}. Add a column whose values differ.")

    shape = counted(len(X), "row"), counted(len(columns), "attribute"), counted(len(table.classes), "class")
    log.info("%s: %s, %s, %s.", table.source, *shape)
    if constant and not verbatim:
        log.info("Dropped %s: %s.", counted(len(constant), "constant column"), listing(constant))
    if filled := [columns[position].name for position in np.flatnonzero(gaps.any(axis=0)).tolist()]:
        cells = counted(int(gaps.sum()), "missing cell")
        log.info("Filled %s with the column's median or mode, in %s.", cells, listing(filled, 3))
    if rescaled:
        log.warning("Standardised %s, whose values float32 cannot tell apart or hold.", listing(rescaled))
    schema = Schema(tuple(columns), table.label, table.classes, table.declared_classes)
    return Dataset(X, table.y, schema, gaps if filled else None)


def _encode(attribute: Attribute, *, keep_levels: bool) -> tuple[Column, Floats]:
    """A nominal column becomes the numbers that its used levels spell, if all do, else their ranks in sorted order."""
    name, values, levels = attribute.name, attribute.values, attribute.levels
    if not levels:
        return Column(name, whole=is_whole(values)), values
    codes = np.nan_to_num(values, nan=len(levels)).astype(np.int64)
    used = sorted(np.flatnonzero(np.bincount(codes)[: len(levels)]).tolist(), key=lambda code: sort_key(levels[code]))
    used = used or [0]
    numbers = [number_of(levels[code]) for code in used]
    lookup = np.full(len(levels) + 1, np.nan)
    if None not in numbers and not keep_levels:
        lookup[used] = numbers
        return Column(name, whole=is_whole(lookup)), lookup[codes]
    lookup[used] = np.arange(len(used))
    return Column(name, tuple(levels[code] for code in used), declared=attribute.declared), lookup[codes]


def _standardised_if_unresolved(values: Floats) -> Floats | None:
    """Z-scores, if the tree would see over twice as many distinct values in them as in the column itself."""
    largest = np.abs(values).max()
    unit = np.ldexp(values, -np.frexp(largest)[1])
    spread = unit.std()
    if largest <= _FLOAT32_MAX and spread > 1e-3 and spread * largest > 1e-3:
        return None
    standard = (unit - unit.mean()) / spread
    if largest > _FLOAT32_MAX or _resolved(values) < 0.5 * _resolved(standard):
        return standard
    return None


def _resolved(values: Floats) -> int:
    ordered = np.sort(values.astype(np.float32)).astype(np.float64)
    return 1 + int((np.diff(ordered) > _TREE_RESOLUTION).sum())
