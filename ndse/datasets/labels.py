"""The label column: which one it is, and its values as classes or as numbers."""

import logging
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Floats, Ints
from ndse.core.errors import InputError, nearest_names
from ndse.datasets.columns import FLOAT32_MAX, ColumnReader, check_finite, nominal, report_guesses
from ndse.io.cells import CLASS_NAMES, GAPS_AMONG_NUMBERS, fold, number_of
from ndse.io.raw import RawColumn, RawTable, floats, listing

logger = logging.getLogger(__name__)

Labels = tuple[Floats, tuple[Any, ...]]
"""Each row's class code or number, with NaN for none, and the classes."""

_WHOLE = re.compile(r"0|-?[1-9][0-9]*")


class NoLabel(InputError):
    """The column cannot be the label. A caller that can do without one may offer that before the `fix`."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}".strip())
        self.cause, self.fix = cause, fix


def find_column(raw: RawTable, name: Any, asker: str) -> RawColumn:
    """The column of that name, or else the one whose name differs only in case."""
    name = str(name)
    matches = [column for column in raw.columns if column.name == name]
    matches = matches or [column for column in raw.columns if fold(column.name) == fold(name)]
    if len(matches) != 1:
        nearest = nearest_names(name, [column.name for column in raw.columns])
        raise InputError(
            f"{raw.source} has no column {name!r}, which {asker} names. The nearest are {listing(nearest)}."
            + ("" if asker.startswith("`") else " Choose the label column with `label=`.")
        )
    return matches[0]


def label_column(raw: RawTable, label: Any, dropped: Sequence[str]) -> tuple[RawColumn, str]:
    """The label column, and why it is that one."""
    if label is not None:
        column = find_column(raw, label, "`label=`")
        if column.name in dropped:
            raise InputError(f"Both `label=` and `drop=` name {column.name!r}. Take it out of one of them.")
        return column, "as asked"
    declared = [name for name in raw.labels if name not in dropped]
    if len(declared) > 1:
        raise InputError(f"{raw.source} declares the targets {listing(declared)}. Choose one with `label=`.")
    if declared:
        return find_column(raw, declared[0], "its declared target"), "as declared"
    columns = [column for column in raw.columns if column.name not in (*dropped, *raw.ignored)]
    if not columns:
        raise InputError(f"No column of {raw.source} is left. Name fewer with `drop=`.")
    for name in CLASS_NAMES:
        for column in reversed(columns):
            if fold(column.name) == name:
                if column is not columns[-1]:
                    logger.warning(
                        "The label of %s is taken to be %r, by its name, and not the last column. "
                        "Give `label=%r` for that one, or `label=%r` to confirm.",
                        *(raw.source, column.name, columns[-1].name, column.name),
                    )
                return column, "by its name; `label=` chooses another"
    return columns[-1], "the last; `label=` chooses another"


def read_numbers(raw: RawTable, column: RawColumn, log: logging.Logger) -> Labels:
    """A regression label. Declared or typed text counts if it spells numbers."""
    subject = f"The label column {column.name!r} of {raw.source}"
    reader = ColumnReader(raw, log)
    values = reader.numbers(RawColumn(column.name, column.cells))
    reader.report()
    if values is None:
        words = [word for word in nominal(column)[0].levels or () if number_of(word) is None]
        raise NoLabel(
            f"{subject} holds words such as {listing(words[:3])}, and regression needs numbers.",
            'Choose another column with `label=`, or give `task="classification"`.',
        )
    check_finite(raw, column, values)
    if len(rows := np.flatnonzero(np.abs(values) > FLOAT32_MAX)):
        raise InputError(f"{raw.place(rows[0])}: the label {values[rows[0]]:g} is too large. Correct or rescale it.")
    values = reader.kept_apart(column, values, may_rank=False)
    if len(distinct := np.unique(values[~np.isnan(values)])) < 2:
        found = "never varies" if len(distinct) else "has only gaps"
        raise NoLabel(f"{subject} {found}.", "Choose another column with `label=`.")
    if len(distinct) == 2:
        log.warning('%s has only two values. If they are classes, give `task="classification"`.', subject)
    return values, ()


def read_classes(raw: RawTable, column: RawColumn, log: logging.Logger) -> Labels:
    """A classification label, refused if it cannot be one."""
    codes, classes = classes_of(raw, column)
    _check_classes(raw, column, np.bincount(codes[~np.isnan(codes)].astype(np.int64)), classes, log)
    report_guesses(column, codes, log)
    words = [str(label) for label in classes if number_of(str(label)) is None]
    among_numbers = len(words) < len(classes) - 1 and all(fold(word) in GAPS_AMONG_NUMBERS for word in words)
    if doubtful := [word for word in words if among_numbers or fold(word) == "null"]:
        log.warning(
            "%s in column %r is taken for a class. If it marks a missing label, make those cells gaps.",
            listing(doubtful),
            column.name,
        )
    return codes, classes


def classes_of(raw: RawTable, column: RawColumn) -> Labels:
    """The classes in sorted order: by value if all are numbers."""
    if pa.types.is_floating(column.cells.type) or pa.types.is_boolean(column.cells.type):
        values = floats(column.cells)
        check_finite(raw, column, values)
        used = np.unique(values[~np.isnan(values)])
        kind = bool if pa.types.is_boolean(column.cells.type) else float if (used % 1).any() else int
        return np.where(np.isnan(values), np.nan, np.searchsorted(used, values)), tuple(map(kind, used))
    coded, codes = nominal(column.as_text())
    words = () if np.isnan(codes).all() else coded.levels or ()
    if any(number_of(word.replace(",", ".")) is None for word in words):
        return codes, words
    # In untyped text, 1 and 1.0 are one class.
    keys = [(Decimal(word.replace(",", ".")), word if column.is_exact else "") for word in words]
    spellings = dict(zip(reversed(keys), reversed(words), strict=True))
    ranks = {key: rank for rank, key in enumerate(sorted(spellings))}
    spelt = int if all(map(_WHOLE.fullmatch, words)) else str
    codes = np.array([*map(ranks.get, keys), np.nan])[np.nan_to_num(codes, nan=-1).astype(np.int64)]
    return codes, tuple(spelt(spellings[key]) for key in ranks)


def _check_classes(raw: RawTable, column: RawColumn, sizes: Ints, classes: Sequence[Any], log: logging.Logger) -> None:
    subject = f"The class column {column.name!r} of {raw.source}"
    fix = "Choose the class column with `label=`"
    count, rows = len(classes), int(sizes.sum())
    if count < 2:
        found = f"only one class, {listing(classes)}" if classes else "only gaps"
        raise NoLabel(f"{subject} has {found}.", f"{fix}, or add rows of a second class.")
    numbers = [number_of(str(label).replace(",", ".")) for label in classes]
    guessed_numbers = None not in numbers and column.levels is None
    if any(number and number % 1 for number in numbers):
        continuous = count > 10 or (count > 2 and rows < 3 * count)
    else:
        continuous = count > 200 or (count > 10 and rows < 5 * count) or 4 < count == rows
    found = f"{count:,} different values in {rows:,} rows"
    if guessed_numbers and continuous:
        raise NoLabel(f"{subject} is a continuous number, with {found}.", f'{fix}, or give `task="regression"`.')
    if count == rows > 2 or (count > 4 and rows < 1.5 * count):
        found = f"{found}, so every row has its own class" if count == rows else found
        doubt = NoLabel(f"{subject} has {found}. It names rows and not classes.", f"{fix}{_suggestion(raw, column)}.")
        if column.levels is None and count > 4:
            raise doubt
        log.warning("%s", doubt)
    elif guessed_numbers and count > 20:
        log.warning('%s has %s, each taken for a class. %s, or give `task="regression"`.', subject, found, fix)
    elif single := np.flatnonzero(sizes == 1).tolist():
        log.warning("%s has only one row of %s.", subject, listing(classes[code] for code in single))


def _suggestion(raw: RawTable, label: RawColumn) -> str:
    """The last column that could be the class, and a declared nominal one if there is any."""
    most = min(20, len(label.cells) // 2)
    fitting = [column for column in raw.columns if 1 < len(column.cells.drop_null().unique()) <= most]
    fitting.sort(key=lambda column: column.levels is not None)
    return f", such as `label={fitting[-1].name!r}`" if fitting else ""
