"""Warnings about columns that can be read, but perhaps not as the user meant them."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Column, Floats
from ndse.io.cells import GAPS, fold, number_of
from ndse.io.raw import RawColumn, listing

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|idx|index|key|no|nr|number|row|uuid)\W*$)|[a-z]I[dD]$")
_LOCAL_DATE = re.compile(r"(\d\d?[-./ ](\d\d?|[^\W\d]{3,9})[-./ ]|[^\W\d]{3,9} \d\d?, )(\d\d){1,2}\b")
_DECORATED_NUMBER = re.compile(r"\D{0,5}\d+[.,]\d+\D{0,10}|\d+ \D{1,10}")


def warn_of_labels(column: RawColumn, log: logging.Logger) -> None:
    """Name class labels that were merged."""
    if pa.types.is_string(column.cells.type):
        spellings = {word.strip() for word in column.cells.unique().drop_null().to_pylist()}
        if twins := _twins((word for word in spellings if fold(word) not in GAPS), fold):
            log.warning("Labels that differ only in case are one class: %s.", listing(twins))


def warn_of_attribute(column: Column, values: Floats, log: logging.Logger) -> None:
    """Name row ids, and dates, numbers and slips of the hand that became levels."""
    name, levels = column.name, column.levels
    if _looks_like_row_id(column, values):
        log.warning("Column %r looks like a row id. If it is one, leave it out with `drop=%r`.", name, name)
    if not levels:
        return
    if all(map(_LOCAL_DATE.match, levels)):
        log.warning(
            "Column %r holds dates such as %r, which are coded in alphabetical order. "
            "Write them as YYYY-MM-DD to keep their order in time.",
            name,
            levels[0],
        )
    elif len(levels) > 10 and all(map(_DECORATED_NUMBER.fullmatch, levels)) and None in map(number_of, levels):
        log.warning(
            "Column %r is read as nominal, with values like %s. If they are measures, keep only numbers.",
            name,
            listing([levels[0], levels[-1]]),
        )
    elif twins := _twins(levels, lambda word: unicodedata.normalize("NFKC", fold(word)).rstrip(".,;")):
        log.warning("Column %r has the separate levels %s. Spell them alike if they are one.", name, listing(twins))


def _twins(words: Iterable[str], key: Callable[[str], str]) -> list[str]:
    groups = defaultdict(list)
    for word in sorted(words):
        groups[key(word)].append(word)
    return [word for group in groups.values() if len(group) > 1 for word in group]


def _looks_like_row_id(column: Column, values: Floats) -> bool:
    named = _ID_NAME.search(column.name) is not None
    if len(values) < (4 if named else 10) or (values != np.floor(values)).any():
        return False
    if len(np.unique(values)) < len(values):
        return False
    return bool(named or column.levels is not None or values.max() == values.min() + len(values) - 1)
