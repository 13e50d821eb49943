"""Warnings about columns that can be read, but perhaps not as the user meant them."""

import logging
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from ndse.core.dataset import Column, Floats
from ndse.datasets.columns import alike
from ndse.io.cells import GAPS, fold, number_of
from ndse.io.dates import date_like, in_time_order
from ndse.io.raw import RawColumn, listing

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|idx|index|key|no|nr|number|row|uuid)\W*$)|[a-z]I[dD]$")
_DATE_NAME = re.compile(r"(?i)date|datum|day|birth|born")
_DECORATED_NUMBER = re.compile(r"\D{0,5}\d+[.,]\d+\D{0,10}|\d+ \D{1,10}")


def warn_of_attribute(raw: RawColumn, column: Column, values: Floats, log: logging.Logger) -> None:
    """Name row ids, and dates, numbers and slips of the hand that became levels."""
    name, levels = column.name, column.levels
    if _looks_like_row_id(column, values):
        log.warning("Column %r looks like a row id. If it is one, leave it out with `drop=%r`.", name, name)
    if not levels:
        if looks_like_serial_dates(column, values):
            log.warning(
                "Column %r may hold a spreadsheet's serial dates. They stay numbers, while written dates become ranks.",
                name,
            )
        return
    dates = [level for level in levels if date_like(level)]
    if len(levels) > 1 and (raw.date_format or 2 * len(dates) > len(levels)):
        if in_time_order(levels, raw.date_format) is None:
            log.warning(
                "Column %r holds dates such as %r. Their order in time is unclear, so they are coded in "
                "alphabetical order. Write them all as YYYY-MM-DD.",
                name,
                (dates or levels)[0],
            )
    else:
        warn_of_levels(raw, column, log)


def warn_of_levels(raw: RawColumn, column: Column, log: logging.Logger) -> None:
    """Name numbers, gaps and slips of the hand that became levels."""
    name, levels = column.name, column.levels or ()
    if len(levels) > 10 and all(map(_DECORATED_NUMBER.fullmatch, levels)):
        if None in map(number_of, levels) or raw.levels is None:
            log.warning(
                "Column %r is read as nominal, with values like %s. If they are measures, keep only numbers.",
                name,
                listing([levels[0], levels[-1]]),
            )
    elif twins := alike(levels, _loosely):
        log.warning("Column %r has the separate levels %s. Spell them alike if they are one.", name, listing(twins))
    if raw.levels is None and (gaps := [level for level in levels if fold(level) in GAPS]):
        log.warning(
            "Column %r holds the text %s, which stays a level. Make it null if it is a gap.", name, listing(gaps)
        )


def warn_of_classes(raw: RawColumn, classes: Iterable[object], log: logging.Logger) -> None:
    """Name undeclared classes that may be slips of the hand."""
    if raw.levels is None and (twins := alike((name for name in classes if isinstance(name, str)), _loosely)):
        log.warning(
            "Column %r has the separate classes %s. Spell them alike if they are one.", raw.name, listing(twins)
        )


def looks_like_serial_dates(column: Column, values: Floats) -> bool:
    """Days since 1900: of 1927 to 2064 in a column named like a date, and else of 2000 to 2036."""
    known = values[~np.isnan(values)]
    low, high = (10_000, 60_000) if _DATE_NAME.search(column.name) else (36_526, 50_000)
    return column.whole and len(known) > 3 and low <= known.min() < known.max() <= high


def _loosely(word: str) -> object:
    number = number_of(word)
    return unicodedata.normalize("NFKC", fold(word)).rstrip(".,;") if number is None else number


def _looks_like_row_id(column: Column, values: Floats) -> bool:
    named = _ID_NAME.search(column.name) is not None
    if len(values) < (4 if named else 10) or (values != np.floor(values)).any():
        return False
    if len(np.unique(values)) < len(values):
        return False
    return bool(named or column.levels is not None or values.max() == values.min() + len(values) - 1)
