"""A column of dates or moments, held as seconds since 1970, or as months."""

import calendar
import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, timezone
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Floats, is_whole
from ndse.io.raw import RawColumn, floats
from ndse.tables.kinds import date_formats
from ndse.tables.kinds.date_formats import by_shape, formats_of, order_of, parse
from ndse.tables.kinds.words import distinct_words, read_each, sample_of, sampled_words, spell_each

_log = logging.getLogger(__name__)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NEARLY_ALL = 0.9
# Bare digits are dates only if so many different ones are all valid, in these years or in the last one.
_COMPACT_EVIDENCE, _COMPACT_YEARS = 4, range(1900, 2100)
_LEAST_COMPACT = 190001
_LAST_SECOND = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // timedelta(seconds=1)


@dataclass(frozen=True)
class Date:
    """Written in one `format` of `date_formats`.

    Attributes
    ----------
    unit : {"seconds", "days", "months", "month ends"}
        What the values keep to. Days count in seconds too, but by the local calendar.
    offsets : tuple of int
        The minutes by which the clocks are ahead of UTC in each month of the year, if the format shows that.
    """

    tag: ClassVar[str] = "date"

    format: str
    unit: str
    offsets: tuple[int, ...] = ()

    @classmethod
    def detect(cls, column: RawColumn, *, asked: bool = False) -> tuple["Date", Floats] | None:
        """The column's spelling and its values, if nearly all its words are dates. The others become gaps."""
        if not (words := _candidates(column)):
            return None
        groups = _formats_by_shape(words, column)
        moments = {word: one for format, group in groups.items() for word in group if (one := parse(word, format))}
        is_compact = not asked and words[0].isdigit()
        if len(moments) < _NEARLY_ALL * len(words) or (is_compact and not _are_surely_dates(words, moments)):
            return None
        # A spreadsheet or pandas leaves out the parts of a time that are zero.
        format = max(groups, key=lambda one: (len(one.partition(":")[2]), len(groups[one])))
        kind = cls(date_formats.styled(format, groups[format]), _unit(list(moments.values())))
        kind = replace(kind, offsets=_offsets(list(moments.values())) if format.endswith("z") else ())
        return kind, read_each(column, lambda word: kind._value(moments.get(word.strip())))

    @property
    def description(self) -> str:
        return f"date, like {date_formats.spell(datetime(2001, 12, 31, 23, 59, 58, tzinfo=UTC), self.format)}"

    @property
    def counts_seconds(self) -> bool:
        return self.unit in ("seconds", "days")

    def spell(self, values: Floats) -> list[str]:
        return spell_each(values, lambda value: date_formats.spell(self._moment(value), self.format))

    def read(self, column: RawColumn) -> Floats:
        is_typed = column.dtype is not None and column.dtype.holds in ("date", "moment")
        return read_each(
            column, lambda word: self._value(datetime.fromisoformat(word) if is_typed else parse(word, self.format))
        )

    def _value(self, moment: datetime | None) -> float | None:
        if moment is None:
            return None
        if not self.counts_seconds:
            return 12 * (moment.year - _EPOCH.year) + moment.month - 1
        is_instant = moment.tzinfo is not None and self.unit == "seconds"
        return ((moment if is_instant else moment.replace(tzinfo=UTC)) - _EPOCH).total_seconds()

    def _moment(self, value: float) -> datetime:
        if not self.counts_seconds:
            years, month = divmod(round(value), 12)
            moment = _EPOCH.replace(year=_EPOCH.year + years, month=month + 1)
            moment = moment.replace(day=_last_day(moment)) if self.unit == "month ends" else moment
        else:
            moment = _EPOCH + timedelta(seconds=min(value, _LAST_SECOND))
        if not self.offsets:
            return moment
        zone = timezone(timedelta(minutes=self.offsets[moment.month - 1]))
        is_instant = self.unit == "seconds" and datetime.min.year < moment.year < datetime.max.year
        return moment.astimezone(zone) if is_instant else moment.replace(tzinfo=zone)


def _candidates(column: RawColumn) -> list[str]:
    """The column's words, if nearly all of a sample look like dates."""
    if not pa.types.is_string(column.cells.type):
        values = floats(column.cells)
        if np.nanmax(values, initial=0) < _LEAST_COMPACT or not is_whole(values):
            return []
    are_dates = [bool(formats_of(word)) for word in sampled_words(column)]
    return distinct_words(column) if are_dates and np.mean(are_dates) >= _NEARLY_ALL else []


def _formats_by_shape(words: list[str], column: RawColumn) -> dict[str, list[str]]:
    """The words that each format reads. Rarer shapes follow the order of day and month in the commonest."""
    groups: dict[str, list[str]] = {}
    for group in by_shape(words):
        sample, usual = sample_of(group), order_of(next(iter(groups), column.date_format or ""))
        merits = {one: _merit(one, sample, usual) for one in formats_of(group[0])}
        if not (best := [one for one in merits if merits[one] == max(merits.values())]):
            continue
        best.sort(key=lambda one: date_formats.ORDERS.index(order_of(one)))
        if not groups and len(best) > 1 and {"dm", "md"} <= {order_of(one)[:2] for one in best}:
            _log.warning(
                "In column %r, %r may have its day or its month first. It is taken for the day: if that is wrong, "
                "write the dates as YYYY-MM-DD.",
                *(column.name, group[0]),
            )
        groups.setdefault(best[0], []).extend(group)
    return groups


def _merit(format: str, words: list[str], usual_order: str) -> tuple[int, bool, bool]:
    """A format should read most words, then agree with the others, then make 01/02 and 01/03 firsts of months."""
    moments = [moment for word in words if (moment := parse(word, format))]
    return len(moments), order_of(format) == usual_order, all(moment.day == 1 for moment in moments)


def _are_surely_dates(words: list[str], moments: Mapping[str, datetime]) -> bool:
    """Zero may stand for no date."""
    numbers = [word for word in words if word.strip("0") and word.strip("9")]
    return len(numbers) >= _COMPACT_EVIDENCE and all(
        word in moments
        and (moments[word].year in _COMPACT_YEARS or moments[word].year == datetime.max.year)
        and len(word) == len(numbers[0])
        for word in numbers
    )


def _unit(moments: list[datetime]) -> str:
    if any(moment.time() != time() for moment in moments):
        return "seconds"
    if all(moment.day == 1 for moment in moments):
        return "months"
    return "month ends" if all(moment.day == _last_day(moment) for moment in moments) else "days"


def _offsets(moments: list[datetime]) -> tuple[int, ...]:
    pairs = Counter((one.month, (one.utcoffset() or timedelta()) // timedelta(minutes=1)) for one in moments)
    commonest = dict(pair for pair, _ in reversed(pairs.most_common()))
    return tuple(commonest.get(month, pairs.most_common(1)[0][0][1]) for month in range(1, 13))


def _last_day(moment: datetime) -> int:
    return calendar.monthrange(moment.year, moment.month)[1]
