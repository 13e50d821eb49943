"""From a reader's cells to a `Dataset` in the table's own form: choose the label, tell numbers from words."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ndse.core.dataset import Column, Dataset, Floats, Ints, Schema, assemble, is_whole
from ndse.core.errors import InputError, nearest_names
from ndse.core.words import counted
from ndse.datasets.diagnostics import warn_of_attribute, warn_of_labels
from ndse.io.cells import CLASS_NAMES, GAPS, fold, number_of, plain_text, sort_key, spell
from ndse.io.numerals import NumberReader
from ndse.io.raw import RawColumn, RawTable, floats, listing

logger = logging.getLogger(__name__)


def clean(
    raw: RawTable, *, label: Any = None, drop: Iterable[Any] = (), verbatim: bool = False, log: logging.Logger = logger
) -> Dataset:
    """Keep the labelled rows and the wanted columns, each as numbers or as levels."""
    if not raw.columns or len(raw.columns[0].cells) == 0:
        raise InputError(f"{raw.source} has no rows of data. Give a table with one row for each instance.")
    raw = _with_distinct_names(raw, log)
    dropped = [_find(raw, name, "`drop=`").name for name in drop]
    target, reason = _class_column(raw, label, dropped)
    log.info("The class column of %s is %r (%s).", raw.source, target.name, reason)
    ignored = [name for name in raw.ignored if name != target.name and name not in dropped]
    if dropped:
        log.info("Dropped as asked: %s.", listing(dropped))
    if ignored:
        log.info("Dropped what the source declares to be no attribute: %s.", listing(ignored))
    y, classes = classes_of(raw, target)

    left_out = {target.name, *dropped, *ignored}
    raw = replace(raw, columns=[column for column in raw.columns if column.name not in left_out])
    if len(unlabelled := np.flatnonzero(y < 0)):
        rows = counted(len(unlabelled), "row")
        log.warning("Dropped %s without a class, starting at %s.", rows, raw.place(unlabelled[0]))
        raw, y = _rows(raw, np.flatnonzero(y >= 0)), y[y >= 0]
    _check_classes(raw, target, y, classes, log)

    numbers = NumberReader(raw, log)
    attributes = tuple(_attribute(raw, column, numbers, verbatim) for column in raw.columns)
    numbers.report()
    warn_of_labels(target, log)
    for attribute in attributes:
        warn_of_attribute(*attribute, log)
    if verbatim and target.typed:
        classes = tuple(map(str, classes))
    schema = Schema(tuple(column for column, _ in attributes), target.name, classes, _declared(target, classes))
    return assemble([values for _, values in attributes], y, schema)


def _with_distinct_names(raw: RawTable, log: logging.Logger) -> RawTable:
    taken = {column.name for column in raw.columns}
    columns: dict[str, RawColumn] = {}
    renamed = []
    for position, column in enumerate(raw.columns, 1):
        name = column.name
        if not name or name in columns:
            name = f"{name}.{position}" if name else f"x{position}"
            while name in taken:
                name += "_"
            taken.add(name)
            renamed.append(name)
        columns[name] = replace(column, name=name)
    if renamed:
        log.warning("Columns with no name or a repeated one are now called %s.", listing(renamed))
    return replace(raw, columns=list(columns.values()))


def _find(raw: RawTable, name: Any, asker: str) -> RawColumn:
    name = str(name)
    matches = [column for column in raw.columns if column.name == name]
    matches = matches or [column for column in raw.columns if fold(column.name) == fold(name)]
    if len(matches) != 1:
        nearest = nearest_names(name, [column.name for column in raw.columns])
        raise InputError(
            f"{raw.source} has no column {name!r}, which {asker} names. The nearest are {listing(nearest)}."
            + ("" if asker.startswith("`") else " Choose the class column with `label=`.")
        )
    return matches[0]


def _class_column(raw: RawTable, label: Any, dropped: Sequence[str]) -> tuple[RawColumn, str]:
    if label is not None:
        column = _find(raw, label, "`label=`")
        if column.name in dropped:
            raise InputError(f"Both `label=` and `drop=` name {column.name!r}. Take it out of one of them.")
        return column, "as asked"
    declared = [name for name in raw.labels if name not in dropped]
    if len(declared) > 1:
        raise InputError(f"{raw.source} declares the targets {listing(declared)}. Choose one with `label=`.")
    if declared:
        return _find(raw, declared[0], "its declared target"), "as declared"
    columns = [column for column in raw.columns if column.name not in (*dropped, *raw.ignored)]
    if not columns:
        raise InputError(f"No column of {raw.source} is left. Name fewer with `drop=`.")
    for name in CLASS_NAMES:
        for column in reversed(columns):
            if fold(column.name) == name:
                return column, "by its name; `label=` chooses another"
    return columns[-1], "the last; `label=` chooses another"


def _rows(raw: RawTable, rows: Ints) -> RawTable:
    columns = [replace(column, cells=column.cells.take(rows)) for column in raw.columns]
    return replace(raw, columns=columns, lines=rows + 1 if raw.lines is None else raw.lines[rows])


def nominal(column: RawColumn) -> tuple[Column, Floats]:
    """Codes for the words that occur, in sorted order. Spellings that differ in case or padding are one level."""
    encoded = column.cells.dictionary_encode()
    words = [word.strip() for word in encoded.dictionary.to_pylist()]
    if column.levels is None:
        words = [plain_text(word) for word in words]
        candidates = [word for word in words if fold(word) not in GAPS]
    else:
        used = set(map(fold, words))
        candidates = [level.strip() for level in column.levels if fold(level) in used] or list(column.levels[:1])
    levels = sorted({fold(word): word for word in reversed(candidates)}.values(), key=sort_key)
    codes = {fold(level): code for code, level in enumerate(levels)}
    values = floats(pa.array([codes.get(fold(word)) for word in words], pa.int64()).take(encoded.indices))
    return Column(column.name, tuple(levels) or None, declared=_declared(column, ())), values


def _declared(column: RawColumn, used: Iterable[Any]) -> tuple[str, ...] | None:
    if column.levels is None:
        return None
    levels = tuple(level.strip() for level in column.levels)
    return levels if set(levels) >= set(map(str, used)) else None


def _attribute(raw: RawTable, column: RawColumn, numbers: NumberReader, verbatim: bool) -> tuple[Column, Floats]:
    if verbatim and pa.types.is_boolean(column.cells.type):
        return Column(column.name, ("False", "True")), floats(column.cells)
    is_codes = verbatim and column.typed and pc.all(pc.utf8_is_digit(column.cells)).as_py()
    if column.levels is not None or is_codes:
        return nominal(column)
    values = numbers.read(column) if pa.types.is_string(column.cells.type) else floats(column.cells)
    if values is None:
        return nominal(column)
    _check_finite(raw, column, values)
    return Column(column.name, whole=is_whole(values)), values


def _check_finite(raw: RawTable, column: RawColumn, values: Floats) -> None:
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(
            f"{raw.place(rows[0])}: column {column.name!r} holds an infinite value. "
            "Replace it with a number or a gap, or leave the column out with `drop=`."
        )


def classes_of(raw: RawTable, column: RawColumn) -> tuple[Ints, tuple[Any, ...]]:
    """Each row's class, or -1, and the labels in sorted order: by value if all are numbers."""
    labels: list[Any]
    if pa.types.is_string(column.cells.type):
        coded, values = nominal(column)
        codes = values[~np.isnan(values)].astype(np.int64)
        labels = list(coded.levels or ())
        keys: list[Any] = [number_of(word.replace(",", ".")) for word in labels]
        if None in keys:
            keys = [sort_key(word) for word in labels]
        elif all(key.is_integer() and spell(key) == word for key, word in zip(keys, labels, strict=True)):
            labels = [int(key) for key in keys]
    else:
        values = floats(column.cells)
        _check_finite(raw, column, values)
        used, codes = np.unique(values[~np.isnan(values)], return_inverse=True)
        keys = labels = used.tolist()
        if all(key.is_integer() for key in keys):
            labels = [bool(key) if pa.types.is_boolean(column.cells.type) else int(key) for key in keys]
    _, firsts, ranks = np.unique(np.array(keys, dtype=object), return_index=True, return_inverse=True)
    y = np.full(len(values), -1)
    y[~np.isnan(values)] = ranks[codes]
    return y, tuple(labels[first] for first in firsts)


def _check_classes(raw: RawTable, column: RawColumn, y: Ints, classes: tuple[Any, ...], log: logging.Logger) -> None:
    subject = f"The class column {column.name!r} of {raw.source}"
    fix = "Choose the class column with `label=`"
    count = len(classes)
    if count < 2:
        found = f"only one class, {listing(classes)}" if classes else "only gaps"
        raise InputError(f"{subject} has {found}. {fix}, or add rows of a second class.")
    if column.levels is not None:
        return
    numbers = [number_of(str(label).replace(",", ".")) for label in classes]
    numeric = None not in numbers
    fractions = numeric and any(number is not None and number % 1 for number in numbers)
    found = f"{count:,} different values in {len(y):,} rows"
    if fractions:
        continuous = count > 10 or (count > 2 and len(y) < 3 * count)
    else:
        continuous = count > 200 or (count > 10 and len(y) < 5 * count) or 4 < count == len(y)
    if numeric and continuous:
        raise InputError(f"{subject} is a continuous number, with {found}. {fix}, or bin it into classes.")
    if count > 4 and len(y) < 1.5 * count:
        raise InputError(f"{subject} has {found}, so it names rows and not classes. {fix}.")
    if numeric and count > 20:
        log.warning("%s has %s. Each is taken for a class. %s if that is wrong.", subject, found, fix)
    elif len(single := np.flatnonzero(np.bincount(y) == 1)):
        log.warning("%s has only one row of %s.", subject, listing(classes[code] for code in single))
