"""A cleaned table that still has its gaps, and the step from it to a `Dataset`."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ndse.core.dataset import Column, Dataset, Floats, Ints, Schema
from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.io.cells import number_of, sort_key
from ndse.io.raw import listing

if TYPE_CHECKING:
    import pandas as pd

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


@dataclass(frozen=True, eq=False)
class Table:
    """The labelled rows of a source, before gaps are filled, levels recoded and constant columns dropped.

    `y` holds positions in `classes`, which are sorted and all occur.
    """

    source: str
    attributes: tuple[Attribute, ...]
    label: str
    y: Ints
    classes: tuple[Any, ...]

    def to_frame(self) -> "pd.DataFrame":
        """Floats and categoricals, with the class last."""
        import pandas as pd

        columns = {
            column.name: column.values
            if column.levels is None
            else pd.Categorical.from_codes(np.nan_to_num(column.values, nan=-1).astype(int), column.levels)
            for column in self.attributes
        }
        return pd.DataFrame(columns | {self.label: pd.Categorical.from_codes(self.y, self.classes)})


def prepare(table: Table, log: logging.Logger = logger, *, verbatim: bool = False) -> Dataset:
    """Fill gaps with the median or mode, code words in sorted order, and drop constant columns.

    With `verbatim` the user's columns stay as they are: none is dropped or standardised, and declared levels
    stay levels even if they are numbers.
    """
    X = np.empty((len(table.y), len(table.attributes)), order="F")
    columns: list[Column] = []
    constant, rescaled, filled = [], [], {}
    for attribute in table.attributes:
        values, levels = encode(attribute, keep_levels=verbatim)
        if values.min() == values.max():
            constant.append(attribute.name)
            if not verbatim:
                continue
        if gaps := int(np.isnan(attribute.values).sum()):
            filled[attribute.name] = gaps
        if not (levels or verbatim) and (standard := _standardised_if_unresolved(values)) is not None:
            values = standard
            rescaled.append(attribute.name)
        X[:, len(columns)] = values
        columns.append(Column(attribute.name, levels))
    if len(constant) == len(table.attributes):
        cause = f"{listing(constant)} never varies" if constant else "there is only the class column"
        raise InputError(f"{table.source} has no usable attribute: {cause}. Add a column whose values differ.")

    shape = counted(len(X), "row"), counted(len(columns), "attribute"), counted(len(table.classes), "class")
    log.info("%s: %s, %s, %s.", table.source, *shape)
    if constant and not verbatim:
        log.info("Dropped %s: %s.", counted(len(constant), "constant column"), listing(constant))
    if filled:
        cells = counted(sum(filled.values()), "missing cell")
        log.info("Filled %s with the column's median or mode, in %s.", cells, listing(filled, 3))
    if rescaled:
        log.warning("Standardised %s, whose values float32 cannot tell apart or hold.", listing(rescaled))
    schema = Schema(tuple(columns), table.label, table.classes)
    return Dataset(np.ascontiguousarray(X[:, : len(columns)]), table.y, schema)


def encode(attribute: Attribute, *, keep_levels: bool = False) -> tuple[Floats, tuple[str, ...] | None]:
    """A column without gaps, and the levels that its codes stand for if it stays nominal."""
    gaps = np.isnan(attribute.values)
    known = attribute.values[~gaps]
    if len(known) == 0:
        return np.zeros(len(gaps)), None
    levels = None
    if attribute.levels is not None:
        known, levels = _recode(known.astype(np.int64), attribute.levels, keep_levels)
    if not gaps.any():
        return known, levels
    # Halving first keeps the mean of the two middle values finite.
    filler = np.median(known / 2) * 2 if levels is None else np.bincount(known.astype(np.int64)).argmax()
    values = np.full(len(gaps), filler, dtype=np.float64)
    values[~gaps] = known
    return values, levels


def _recode(codes: Ints, levels: tuple[str, ...], keep_levels: bool) -> tuple[Floats, tuple[str, ...] | None]:
    """The numbers that the used levels spell, if all do, else their ranks in sorted order."""
    used = np.flatnonzero(np.bincount(codes)).tolist()
    lookup = np.zeros(len(levels))
    numbers = [number_of(levels[code]) for code in used]
    if None not in numbers and not keep_levels:
        lookup[used] = numbers
        return lookup[codes], None
    used.sort(key=lambda code: sort_key(levels[code]))
    lookup[used] = np.arange(len(used))
    return lookup[codes], tuple(levels[code] for code in used)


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
