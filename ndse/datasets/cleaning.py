"""From a reader's cells to a `Dataset` in the table's own form: choose the label, tell numbers from words."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints, Schema, Task, assemble, is_whole
from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.datasets.columns import ColumnReader
from ndse.datasets.diagnostics import warn_of_attribute, warn_of_classes
from ndse.datasets.labels import find_column, label_column, read_classes, read_numbers
from ndse.io.raw import RawColumn, RawTable, listing

logger = logging.getLogger(__name__)

# What each task calls a row's label, and how it reads the column.
_LABELS = {"classification": ("class", read_classes), "regression": ("label", read_numbers)}


@dataclass(frozen=True, eq=False)
class Labelled:
    """The wanted `attributes` of the rows that have a label, and that label's column, values and classes.

    A table without a label has no `target`, and `y` is all 0.
    """

    attributes: RawTable
    target: RawColumn | None
    y: Floats
    classes: tuple[Any, ...] = ()

    @property
    def declared(self) -> tuple[str, ...] | None:
        """The classes as the source lists them, if it does."""
        levels = tuple(level.strip() for level in (self.target and self.target.levels) or ())
        return levels if self.classes and set(levels) >= set(map(str, self.classes)) else None


def clean(
    raw: RawTable,
    *,
    label: Any = None,
    drop: Iterable[Any] = (),
    task: Task = "classification",
    verbatim: bool = False,
    log: logging.Logger = logger,
) -> Dataset:
    """Keep the labelled rows and the wanted columns, each as numbers or as levels."""
    rows = labelled(raw, label=label, drop=drop, task=task, log=log)
    raw, target, classes = rows.attributes, rows.target, rows.classes
    if target is None:
        raise InputError("Only a twin can do without a label. Name the label column with `label=`.")
    reader = ColumnReader(raw, log, verbatim=verbatim)
    attributes = [reader.read(column) for column in raw.columns]
    reader.report()
    for column, attribute in zip(raw.columns, attributes, strict=True):
        warn_of_attribute(column, *attribute, log)
    if verbatim and target.typed:
        classes = tuple(map(str, classes))
    declared = rows.declared if verbatim or all(isinstance(name, str) for name in classes) else None
    columns = tuple(column for column, _ in attributes)
    schema = Schema(columns, target.name, classes, declared, not classes and is_whole(rows.y))
    return assemble([values for _, values in attributes], rows.y, schema, task)


def labelled(raw: RawTable, *, label: Any, drop: Iterable[Any], task: Task, log: logging.Logger = logger) -> Labelled:
    """Choose and read the label, unless `label` is False, and leave out what is no attribute."""
    if not raw.columns or len(raw.columns[0].cells) == 0:
        raise InputError(f"{raw.source} has no rows of data. Give a table with one row for each instance.")
    raw = _with_distinct_names(raw, log)
    dropped = [find_column(raw, name, "`drop=`").name for name in drop]
    if label is False:
        return Labelled(_without(raw, dropped, raw.ignored, log), None, np.zeros(len(raw.columns[0].cells)))
    noun, read_labels = _LABELS[task]
    target, reason = label_column(raw, label, dropped)
    log.info("The %s column of %s is %r (%s).", noun, raw.source, target.name, reason)
    if raw.hinted_label not in (None, target.name):
        log.log(
            logging.WARNING if label is None else logging.INFO,
            "A CLASSINDEX comment in %s points to the column %r instead. `label=%r` chooses it.",
            *(raw.source, raw.hinted_label, raw.hinted_label),
        )
    raw = _without(raw, dropped, raw.non_attributes(target.name), log)
    y, classes = read_labels(raw, target, log)
    warn_of_classes(target, classes, log)

    raw = replace(raw, columns=[column for column in raw.columns if column is not target])
    if len(unlabelled := np.flatnonzero(np.isnan(y))):
        rows = counted(len(unlabelled), "row")
        log.warning("Dropped %s without a %s, starting at %s.", rows, noun, raw.place(unlabelled[0]))
        kept = np.flatnonzero(~np.isnan(y))
        raw, target, y = _rows(raw, kept), replace(target, cells=target.cells.take(kept)), y[kept]
    return Labelled(raw, target, y, classes)


def _without(raw: RawTable, dropped: list[str], ignored: Iterable[str], log: logging.Logger) -> RawTable:
    ignored = [name for name in ignored if name not in dropped]
    if dropped:
        log.info("Dropped as asked: %s.", listing(dropped))
    if ignored:
        log.info("Dropped what the source declares to be no attribute: %s.", listing(ignored))
    return replace(raw, columns=[column for column in raw.columns if column.name not in {*dropped, *ignored}])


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


def _rows(raw: RawTable, rows: Ints) -> RawTable:
    columns = [replace(column, cells=column.cells.take(rows)) for column in raw.columns]
    return replace(raw, columns=columns, lines=rows + 1 if raw.lines is None else raw.lines[rows])
