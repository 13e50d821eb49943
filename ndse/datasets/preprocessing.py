"""From a table in its own form to the one that ndse measures."""

import logging
from dataclasses import replace

import numpy as np

from ndse.core.dataset import Column, Dataset, Floats, fill_gaps, is_whole
from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.datasets.columns import FLOAT32_MAX
from ndse.io.cells import number_of
from ndse.io.raw import listing

logger = logging.getLogger(__name__)

# scikit-learn's tree works in float32, and cannot split between values that are closer than this.
_TREE_RESOLUTION = 1e-7


def prepare(table: Dataset, source: str, log: logging.Logger = logger, *, verbatim: bool = False) -> Dataset:
    """Drop constant columns, take levels that are numbers as such, and rescale what float32 cannot resolve.

    With `verbatim` the table is only checked and described.
    """
    dataset = table if verbatim else _measurable(table, log)
    columns = dataset.full_schema.columns
    if (dataset.X[:1] == dataset.X).all():
        names = [column.name for column in table.full_schema.columns]
        cause = f"{listing(names)} never varies" if names else "there is only the label"
        raise InputError(f"{source} has no usable attribute: {cause}. Add a column whose values differ.")
    classes = counted(len(table.class_counts), "class") if table.full_schema.classes else "a numeric label"
    classes = classes if table.full_schema.has_label else "no label"
    log.info("%s: %s, %s, %s.", source, counted(len(table.y), "row"), counted(len(columns), "attribute"), classes)
    if dataset.gaps is not None:
        cells = counted(int(dataset.gaps.sum()), "missing cell")
        filled = [columns[position].name for position in np.flatnonzero(dataset.gaps.any(axis=0)).tolist()]
        log.info("Filled %s with the column's median or mode, for measuring, in %s.", cells, listing(filled, 3))
    return dataset


def _measurable(table: Dataset, log: logging.Logger) -> Dataset:
    X = np.empty(table.X.shape)
    kept: dict[int, Column] = {}
    constant, rescaled = [], []
    for position, attribute in enumerate(table.attributes()):
        column, values = _as_numbers(*attribute)
        values = fill_gaps(values[:, None], [column])[:, 0]
        if values.min() == values.max():
            constant.append(column.name)
            continue
        if not column.levels and (standard := _standardised_if_unresolved(values)) is not None:
            if _is_swamped(values, standard):
                log.warning(
                    "Column %r is replaced by its ranks, as its value %g overflows float32 and dwarfs the others. "
                    "If that stands for a gap, empty its cell.",
                    *(column.name, values[np.abs(values).argmax()]),
                )
                standard = np.unique(values, return_inverse=True)[1].astype(np.float64)
            else:
                rescaled.append(column.name)
            column, values = Column(column.name), standard
        X[:, len(kept)] = values
        kept[position] = column
    if constant:
        log.info("Dropped %s: %s.", counted(len(constant), "constant column"), listing(constant))
    if rescaled:
        log.warning("Standardised %s, whose values float32 cannot tell apart or hold.", listing(rescaled))
    gaps = None if table.gaps is None else table.gaps[:, list(kept)]
    return replace(
        table,
        X=np.ascontiguousarray(X[:, : len(kept)]),
        schema=replace(table.full_schema, columns=tuple(kept.values())),
        gaps=gaps if gaps is not None and gaps.any() else None,
    )


def _as_numbers(column: Column, codes: Floats) -> tuple[Column, Floats]:
    """A nominal column as the numbers that its levels spell, if each spells another."""
    numbers = [number_of(level) for level in column.levels or ()]
    if column.levels is None or None in numbers or len(set(numbers)) < len(numbers):
        return column, codes
    values = np.array([*numbers, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.int64)]
    numbered = tuple(zip(column.levels, np.array(numbers).tolist(), strict=True))
    return Column(column.name, whole=is_whole(values), numbered_levels=numbered), values


def _standardised_if_unresolved(values: Floats) -> Floats | None:
    """Z-scores, if the tree would see over twice as many distinct values in them as in the column itself."""
    largest = np.abs(values).max()
    unit = np.ldexp(values, -np.frexp(largest)[1])
    spread = unit.std()
    if largest <= FLOAT32_MAX and spread > 1e-3 and spread * largest > 1e-3:
        return None
    standard = (unit - unit.mean()) / spread
    if largest > FLOAT32_MAX or _resolved(values) < 0.5 * _resolved(standard):
        return standard
    return None


def _is_swamped(values: Floats, standard: Floats) -> bool:
    """Whether a few huge values leave the z-scores of the others alike."""
    if np.abs(values).max() <= FLOAT32_MAX:
        return False
    clipped = np.clip(values, -FLOAT32_MAX, FLOAT32_MAX)
    return _resolved(standard) < max(0.9 * _resolved(clipped), 0.5 * len(np.unique(values)))


def _resolved(values: Floats) -> int:
    ordered = np.sort(values.astype(np.float32)).astype(np.float64)
    return 1 + int((np.diff(ordered) > _TREE_RESOLUTION).sum())
