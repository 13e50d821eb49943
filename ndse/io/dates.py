"""Words that are dates or times of day."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])\.?"
)
_SHAPES = (
    r"\d{4}[-./]\d\d?[-./]\d\d?",
    r"\d\d?[-./\s]\s?\d\d?[-./\s]\s?(?:\d\d){1,2}",
    r"\d\d?[-./\s][^\W\d]{3,9}[-./\s]\d{2,4}",
    r"\d\d?[-/]\d{4}|\d{4}[-/]\d\d?|\d{4}年\d\d?月\d*|q[1-4][-/\s]\d{2,4}",
    rf"(?:\d\d?(?:st|nd|rd|th|\.)?[-/\s]?)?{_MONTH}[-/\s]?\d{{1,4}}|\d{{1,4}}[-\s]{_MONTH}",
    r"\d\d?:\d\d",
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s"
_DATE = re.compile(rf"(?i)(?:{_WEEKDAY})?(?:{'|'.join(_SHAPES)})(?!\d)")
# Those that pandas does not guess.
_FORMATS = ("ISO8601", "%H:%M", "%H:%M:%S", "%I:%M %p", "%m/%Y", "%b %Y", "%B %Y")
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_FIELDS |= {"HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p", "Z": "%z"}


def date_like(word: str) -> bool:
    """Whether a word begins like a date or a time."""
    return _DATE.match(word) is not None


def in_time_order(words: Sequence[str], date_format: str | None = None) -> list[str] | None:
    """The words from the earliest on. None unless they are all dates, and every reading gives the same order."""
    if not words or not (date_format or all(map(date_like, words))):
        return None
    orders = {_order(words, date_format)} - {None} if date_format else set()
    orders = orders or {_order(words, guess) for guess in _formats(words[0])} - {None}
    return list(orders.pop() or ()) if len(orders) == 1 else None


def from_java(pattern: str) -> str:
    """The strptime form of the date pattern in an ARFF header.

    >>> from_java("dd/MM/yyyy'T'HH:mm")
    '%d/%m/%YT%H:%M'
    """
    return re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA_FIELDS.get(part[0], part[0]), pattern)


def _formats(word: str) -> set[str]:
    from pandas.tseries.api import guess_datetime_format

    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(word, dayfirst=dayfirst) for dayfirst in (False, True)}
    # Nobody writes the year, then the day, then the month.
    return {guess for guess in guesses if guess and not re.match(r"%Y.%d", guess)} | set(_FORMATS)


def _order(words: Sequence[str], date_format: str) -> tuple[str, ...] | None:
    import pandas as pd

    with suppress(ValueError, OverflowError, re.error):
        times = pd.to_datetime(list(words), format=date_format, utc=True)
        return tuple(words[position] for position in times.tz_localize(None).to_numpy().argsort(kind="stable"))
    return None
