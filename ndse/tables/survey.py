"""A first reading of each column: a quantity with its spelling, or words."""

import logging
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ndse.core.dataset import Column, Floats, Ints, is_whole
from ndse.core.errors import InputError
from ndse.datasets.columns import ColumnReader, check_finite, nominal, report_guesses
from ndse.datasets.diagnostics import looks_like_serial_dates
from ndse.io.numerals import EXACT_LIMIT
from ndse.io.raw import RawColumn, RawTable, listing
from ndse.tables import names
from ndse.tables.kinds import Date, Duration, Number
from ndse.tables.kinds.levels import spelt
from ndse.tables.kinds.words import distinct_words, sample_of, share_matching

_log = logging.getLogger(__name__)

_DIGITS, _PADDED_OR_LONG = r"^\+?\d+$", r"^(0\d+|\+\d{8,}|\d{16,})$"
_CODE = re.compile(r"\d{3,}|(?=.*\d)(?=.*[A-Z]|.*\d{3})[A-Z0-9]+(?:[-./ ][A-Z0-9]+)*")
_LEAST_CODES, _ROWS_A_CODE = 8, 5


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A column's `values`: those of a `quantity`, or codes of the `column`'s levels.

    `role` is one of `options.KINDS`, and `is_asked` says that the user chose it.
    """

    raw: RawColumn
    role: str
    column: Column
    values: Floats
    quantity: Number | Date | Duration | None = None
    is_asked: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return self.column.levels or ()

    @cached_property
    def codes(self) -> Ints:
        """A number from 0 for each different value, in their order, and -1 for a gap."""
        return np.asarray(pd.factorize(self.values, sort=True)[0])


def survey(table: RawTable, raw: RawColumn, reader: ColumnReader, asked: str | None) -> Surveyed:
    """The column as the kind that is `asked` for, or else as what it seems to be."""
    found = _as_found(table, raw, reader) if asked is None else _as_asked(table, raw, reader, asked)
    return replace(found, is_asked=asked is not None)


def as_words(raw: RawColumn, role: str) -> Surveyed:
    """With every spelling kept: ``001`` is not ``1``."""
    text = raw if pa.types.is_string(raw.cells.type) else spelt(raw)
    column, codes = nominal(text)
    report_guesses(text, codes, _log)
    return Surveyed(raw, role, column, codes)


def as_number(raw: RawColumn, values: Floats) -> Surveyed:
    kind, values = Number.of(raw, values)
    return Surveyed(raw, "number", Column(raw.name, whole=is_whole(values) or bool(kind.origin)), values, kind)


def _as_found(table: RawTable, raw: RawColumn, reader: ColumnReader) -> Surveyed:
    is_named_as_code = names.is_code(raw.name) or names.is_id(raw.name) or names.is_personal_id(raw.name)
    if not is_named_as_code and not _has_few_declared_levels(raw) and (time := _as_time(table, raw, asked=False)):
        return time
    if _holds_codes(raw, is_named_as_code):
        return as_words(raw, "code")
    if _is_long_and_typed(raw):
        return as_number(raw, np.asarray(reader.numbers(raw)))
    column, values = reader.read(raw)
    if column.levels is None:
        if looks_like_serial_dates(column, values):
            _log.warning("Column %r may hold a spreadsheet's serial dates. They stay numbers.", raw.name)
        return as_number(raw, values)
    is_coded = len(column.levels) >= _LEAST_CODES and share_matching(_CODE, sample_of(list(column.levels))) == 1
    return Surveyed(raw, "code" if is_coded else "level", column, values)


def _as_asked(table: RawTable, raw: RawColumn, reader: ColumnReader, asked: str) -> Surveyed:
    if asked not in ("number", "date"):
        return as_words(raw, asked)
    if asked == "date" and (time := _as_time(table, raw, asked=True)):
        return time
    if asked == "number" and (values := reader.numbers(RawColumn(raw.name, raw.cells))) is not None:
        check_finite(table, raw, values)
        return as_number(raw, values)
    advice = "Write them as YYYY-MM-DD" if asked == "date" else "Keep only numbers in it"
    raise InputError(
        f"`kinds=` makes column {raw.name!r} a {asked}, but it holds values such as "
        f"{listing(distinct_words(raw)[:3])}. {advice}, or choose another kind."
    )


def _as_time(table: RawTable, raw: RawColumn, *, asked: bool) -> Surveyed | None:
    kind: Date | Duration
    if duration := Duration.detect(raw):
        kind, values = duration, duration.read(raw)
    elif date := Date.detect(raw, asked=asked):
        kind, values = date
    else:
        return None
    if strays := distinct_words(replace(raw, cells=raw.cells.filter(np.isnan(values)))):
        _log.warning(
            "Column %r of %s holds times, so %s is taken for a gap.", raw.name, table.source, listing(strays, 3)
        )
    return Surveyed(raw, "date", Column(raw.name), values, kind)


def _has_few_declared_levels(raw: RawColumn) -> bool:
    return raw.levels is not None and _repeats(raw)


def _repeats(raw: RawColumn) -> bool:
    return len(raw.cells.unique()) * _ROWS_A_CODE <= len(raw.cells)


def _holds_codes(raw: RawColumn, is_named_as_code: bool) -> bool:
    """Digits that are names: by the column's own, by a leading zero, or by being too many for a measurement."""
    if pa.types.is_boolean(raw.cells.type):
        return False
    if not pa.types.is_string(raw.cells.type):
        is_whole_number = pa.types.is_integer(raw.cells.type) or is_whole(raw.cells.to_numpy(zero_copy_only=False))
        return (is_named_as_code and is_whole_number) or (_is_long_and_typed(raw) and _repeats(raw))
    cells = pc.utf8_trim_whitespace(raw.cells.unique())
    if 2 * _matches(cells, _DIGITS) < len(cells.drop_null()) - 1:
        return False
    return _matches(cells, _DIGITS if is_named_as_code else _PADDED_OR_LONG) > 0


def _matches(cells: pa.Array, pattern: str) -> int:
    return int(pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0)


def _is_long_and_typed(raw: RawColumn) -> bool:
    if not pa.types.is_integer(raw.cells.type):
        return False
    return max(abs(end or 0) for end in pc.min_max(raw.cells).as_py().values()) >= EXACT_LIMIT
