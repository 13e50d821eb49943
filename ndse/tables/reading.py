"""Reading a real table for a model: each column's kind, whose the rows are, and the rules that the user gives."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ndse.core.dataset import Column, Floats, Schema, Task, assemble
from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.datasets.cleaning import Labelled, labelled
from ndse.datasets.columns import ColumnReader
from ndse.datasets.diagnostics import warn_of_levels
from ndse.datasets.labels import NoLabel, find_column
from ndse.io.dtypes import Dtype
from ndse.io.raw import RawTable, listing
from ndse.tables.disguise import as_levels, disguised
from ndse.tables.form import Field, Form
from ndse.tables.holders import Holders
from ndse.tables.kinds import Date, Levels, MadeUp, Number
from ndse.tables.options import TableOptions
from ndse.tables.people import LEAST_HOLDERS, find_holders, identifies, is_unique
from ndse.tables.real import RealTable
from ndse.tables.rules.parsing import given_rules
from ndse.tables.survey import Surveyed, as_number, as_words, survey

_log = logging.getLogger(__name__)

_MOST_RARE_CLASSES = 0.5
_CLASS_TYPES: dict[str, tuple[Callable[[str], Any], ...]] = {
    "whole": (int,),
    "real": (int, float),
    "flag": ("True".__eq__,),
}


def read_table(raw: RawTable, *, label: Any, drop: Iterable[Any], task: Task, options: TableOptions) -> RealTable:
    """With ``label=False`` all columns are attributes, and all rows are of one class."""
    try:
        rows = labelled(raw, label=label, drop=drop, task=task)
        asked = {find_column(raw, name, "`kinds=`").name: kind for name, kind in options.kinds.items()}
        columns = _surveyed(rows, asked, options.min_count)
        holders = _holders(columns, rows, options.min_count)
        target = _label(rows, asked, holders, task)
    except NoLabel as error:
        if label is not None:
            raise
        raise InputError(f"{error.cause} If the table has no label, give `label=False`. Or else: {error.fix}") from None
    fields, attributes, values = zip(*(disguised(one, holders) for one in columns), strict=True)
    for one, field in zip(columns, fields, strict=True):
        if isinstance(field.kind, Levels):
            warn_of_levels(one.raw, one.column, _log)
    _tell_kinds([*zip(attributes, fields, strict=True), *([(target[1], target[0])] if target else [])])
    if target is None:
        schema, y = Schema(attributes, "", ("",), form=Form(fields, has_label=False)), rows.y
    else:
        field, column, y = target
        classes = _classes(column, field)
        schema = Schema(attributes, column.name, classes, column.declared, column.whole, Form((*fields, field), True))
    data = assemble(values, y, schema, "classification" if target is None else task)
    rules = given_rules(options.rules, data, holders)
    dates = tuple(at for at, one in enumerate(fields) if isinstance(one.kind, Date) and one.kind.counts_seconds)
    real = RealTable(**vars(data), holders=holders, rules=rules, finds_rules=options.find_rules, dates=dates)
    return _with_blanks(real, raw.source)


def read_in_own_units(raw: RawTable, **reading: Any) -> RealTable:
    """For a search whose numbers may have any digits, and are written with all of them."""
    real = read_table(raw, **reading)
    form = real.full_schema.form
    assert isinstance(form, Form)
    if not form.has_label:
        raise InputError("Only a twin can do without a label. Name the label column with `label=`.")
    fields = tuple(Field(Number()) if isinstance(one.kind, Number) else one for one in form.fields)
    is_plain = all(isinstance(one.kind, Number | Levels) for one in fields)
    form = None if is_plain else replace(form, fields=fields, blanks=())
    return replace(real, schema=replace(real.full_schema, form=form))


def _with_blanks(real: RealTable, source: str) -> RealTable:
    schema, (low, high) = real.full_schema, real.ranges().T
    assert isinstance(schema.form, Form)
    has_made_up = any(isinstance(field.kind, MadeUp) for field in schema.form.fields)
    if (low == high).all() and (has_made_up or (real.X[:1] != real.X).any()):
        raise InputError(
            f"No attribute of {source} varies once ids and the values of fewer than {real.holders.min_count} rows are "
            "left out. Add other columns or more rows or, if the data is public, give `min_count=1`."
        )
    form = replace(schema.form, blanks=tuple(np.flatnonzero(low == high).tolist()))
    return replace(real, schema=replace(schema, form=form))


def _surveyed(rows: Labelled, asked: dict[str, str], min_count: int) -> list[Surveyed]:
    """Public data keeps the names of its people. Ids of single rows are fresh even there, or they would repeat."""
    table, reader = rows.attributes, ColumnReader(rows.attributes, _log, verbatim=True)
    if not table.columns:
        raise InputError(f"{table.source} has no usable attribute: there is only the label. Add a column.")
    columns = [survey(table, raw, reader, asked.get(raw.name)) for raw in table.columns]
    reader.report()
    facts = [*(one.values for one in columns), rows.y]
    for place, one in enumerate(columns):
        if not one.is_asked and (min_count > 1 or is_unique(one)) and identifies(one, facts):
            columns[place] = replace(one, role="id") if one.words else as_words(one.raw, "id")
    return columns


def _holders(columns: Sequence[Surveyed], rows: Labelled, min_count: int) -> Holders:
    if min_count == 1:
        return Holders(np.arange(len(rows.y)), 1)
    holders, entity = find_holders(columns, rows.y, min_count)
    name = entity and entity.column.name
    if len(holders) < LEAST_HOLDERS * min_count:
        found = counted(len(holders), "different row") if name is None else f"only {len(holders)} values of {name!r}"
        other_kind = f" If {name!r} does not name people, give it the kind level with `kinds=`." if name else ""
        raise InputError(
            f"{rows.attributes.source} has {found}, which is too few to hide any of them: a twin needs "
            f"{LEAST_HOLDERS * min_count}. Add rows or, if the data is public, give `min_count=1`.{other_kind}"
        )
    if entity is not None:
        _log.log(
            logging.INFO if entity.is_asked else logging.WARNING,
            "Column %r is taken for the id of a person or the like, so the rows of each count once: %s in all.%s",
            *(name, f"{len(holders):,}", "" if entity.is_asked else " If it is none, give it a kind with `kinds=`."),
        )
    elif len(holders) < len(rows.y):
        _log.info("Repeated rows count once, which leaves %s of %s.", f"{len(holders):,}", f"{len(rows.y):,}")
    return holders


def _label(rows: Labelled, asked: dict[str, str], holders: Holders, task: Task) -> tuple[Field, Column, Floats] | None:
    if (raw := rows.target) is None:
        return None
    if asked.get(raw.name) not in (None, *(("number",) if task == "regression" else ("level", "code"))):
        raise InputError(
            f"`kinds=` makes the label {raw.name!r} a column of the kind {asked[raw.name]}, which a {task} label "
            "cannot be. Choose another with `label=`, or none with `label=False`."
        )
    if task == "regression":
        return disguised(as_number(raw, rows.y), holders)
    words = tuple(map(str, rows.classes))
    if raw.dtype is None and not all(isinstance(one, str) for one in rows.classes):
        raw = replace(raw, dtype=Dtype.of_values(rows.classes))
    one = Surveyed(raw, "level", Column(raw.name, words, declared=rows.declared), rows.y)
    is_common = holders.are_common(rows.y.astype(np.int64))
    is_people = holders.min_count > 1 and len(words) >= LEAST_HOLDERS * holders.min_count and identifies(one, [])
    if raw.name not in asked and (is_people or np.mean(~is_common[one.codes]) > _MOST_RARE_CLASSES):
        cause = f"The class column {raw.name!r} of {rows.attributes.source} names rows or people, and not classes."
        raise NoLabel(cause, "Choose the class column with `label=`, or give this one the kind level with `kinds=`.")
    return as_levels(one, is_common, holders.min_count)


def _classes(column: Column, field: Field) -> tuple[Any, ...]:
    """Classes that are numbers or flags stay so. Each must still be spelt as its level is."""
    words = column.levels or ()
    for read in _CLASS_TYPES.get(field.dtype.holds if field.dtype else "text", ()):
        with suppress(ValueError):
            if tuple(map(str, classes := tuple(map(read, words)))) == words:
                return classes
    return words


def _tell_kinds(columns: Sequence[tuple[Column, Field]]) -> None:
    by_kind = defaultdict(list)
    for column, field in columns:
        by_kind[field.kind.description.partition(",")[0]].append(column.name)
    told = "; ".join(f"{kind} {listing(names)}" for kind, names in by_kind.items())
    _log.info("Kinds of column, which `kinds=` overrules: %s.", told)
    if renamed := [column.name for column, field in columns if isinstance(field.kind, Levels) and field.kind.renamed]:
        _log.info("Rare levels get made-up names in %s.", listing(renamed))
